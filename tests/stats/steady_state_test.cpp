#include "stepbench/stats/steady_state.hpp"

#include <cmath>
#include <random>

#include "tests/testing/catch.hpp"

using namespace stepbench::stats;

namespace {

// `level(i)` with 2% of noise and a spike now and then.
template <class Level>
SteadyState judge(int count, Level level, unsigned seed = 1) {
  std::mt19937 random{seed};
  std::normal_distribution<double> noise{1, 0.02};
  std::vector<double> times;
  times.reserve(count);
  for (int i = 0; i < count; ++i)
    times.push_back(1000 * level(i) * noise(random) * (random() % 50 == 7 ? 1.5 : 1));
  return find_steady_state(times);
}

}  // namespace

TEST_CASE("a level series is steady from the start") {
  int from_start = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const SteadyState state = judge(200, [](int) { return 1.0; }, seed);
    REQUIRE(state.shape == Shape::steady);
    from_start += state.from == 0 ? 1 : 0;
  }
  CHECK(from_start >= 95);
}

TEST_CASE("a sharp drop is found where it is, even past the middle") {
  const int drop = GENERATE(1, 40, 350, 700);
  const SteadyState state = judge(1000, [&](int i) { return i < drop ? 3.0 : 1.0; });
  CHECK(state.shape == Shape::steady);
  CHECK(state.from >= static_cast<std::size_t>(drop));
  CHECK(state.from <= static_cast<std::size_t>(drop) + 5);
}

TEST_CASE("a decay is cut after it is under 10%, and not long after it is gone") {
  const SteadyState state = judge(1000, [](int i) { return 1 + 2 * std::exp(-i / 30.0); });
  CHECK(state.from >= 90);
  CHECK(state.from <= 182);
}

TEST_CASE("a series that never settles is named by its shape") {
  CHECK(judge(600, [](int i) { return 2 - i / 600.0; }).shape == Shape::falling);
  CHECK(judge(600, [](int i) { return 1.3 - i / 2000.0; }).shape == Shape::falling);
  CHECK(judge(600, [](int i) { return 1 + i / 3000.0; }).shape == Shape::rising);
  CHECK(judge(600, [](int i) { return i < 300 ? 1.0 : 1.5; }).shape == Shape::rising);
  CHECK(judge(600, [](int i) { return i / 60 % 2 == 0 ? 1.5 : 1.0; }).shape == Shape::switching);
}

TEST_CASE("a few samples give no verdict, and constant ones a steady one") {
  CHECK(judge(15, [](int) { return 1.0; }).shape == Shape::unknown);
  CHECK(find_steady_state(std::vector<double>(16, 0)).shape == Shape::steady);
}
