#include "stepbench/stats/steady_state.hpp"

#include <algorithm>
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

TEST_CASE("a transient of a few percent is cut, whether it is slower or faster") {
  const double size = GENERATE(0.04, -0.04);
  const SteadyState state = judge(1000, [&](int i) { return i < 400 ? 1 + size : 1.0; });
  CHECK(state.shape == Shape::steady);
  CHECK((state.from >= 390 && state.from <= 430));
}

TEST_CASE("the small tail of a large decay is cut too") {
  const auto level = [](int i) { return 1 + 0.06 * std::exp(-i / 300.0) + (i < 20 ? 2 : 0); };
  const SteadyState state = judge(2000, level);
  CHECK(state.shape == Shape::steady);
  CHECK(level(static_cast<int>(state.from)) < 1.015);
}

TEST_CASE("a small change that cannot be cut is reported, and the warm-up before it still is") {
  const SteadyState late = judge(1000, [](int i) { return i < 30 ? 3 : i < 650 ? 1.0 : 1.05; });
  CHECK((late.shape == Shape::rising && !late.gradual && late.from >= 30 && late.from <= 35));
  CHECK(late.swing == Approx(0.05).margin(0.01));
  CHECK(judge(1000, [](int i) { return i >= 300 && i < 700 ? 1.05 : 1.0; }).shape ==
        Shape::switching);
  const SteadyState drift = judge(1000, [](int i) { return 1 + 0.04 * i / 1000; });
  CHECK((drift.shape == Shape::rising && drift.gradual));
}

TEST_CASE("a change that moves the figures by less than the precision is left alone") {
  std::vector<double> times(1000, 100);
  std::fill_n(times.begin(), 400, 104);
  CHECK(find_steady_state(times, 0.01).from >= 400);
  CHECK(find_steady_state(times, 0.05).from == 0);
}

TEST_CASE("a cost every few steps is no transient, and hides none") {
  const int every = GENERATE(range(2, 21));
  const int count = GENERATE(60, 300, 950);
  CAPTURE(every, count);
  const auto cost = [&](int i) { return i % every == 0 ? 3.0 : 1.0; };
  const SteadyState level = judge(count, cost);
  CHECK((level.shape == Shape::steady && level.from <= 1));
  if (count < 300) return;
  const SteadyState state =
      judge(count, [&](int i) { return cost(i) * (i < count / 3 ? 1.06 : 1); });
  CHECK(state.shape == Shape::steady);
  CHECK(static_cast<double>(state.from) == Approx(count / 3.0).epsilon(0.15));
}

TEST_CASE("noise whose level wanders is seldom taken for a change") {
  std::mt19937 random{5};
  std::normal_distribution<double> noise{0, 0.01};
  int reports = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> times(500);
    double level = 0;
    for (double& time : times) time = std::exp(level = 0.9 * level + noise(random));
    const SteadyState state = find_steady_state(times);
    reports += state.shape != Shape::steady || state.from > 25 ? 1 : 0;
  }
  CHECK(reports <= 5);
}
