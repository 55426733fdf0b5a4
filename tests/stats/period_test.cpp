#include <random>
#include <stepbench/stats/period.hpp>
#include <stepbench/stats/settling.hpp>

#include "tests/testing/catch.hpp"

using namespace stepbench::stats;

namespace {

// Steps of 100 with 3% of jitter, on a machine whose speed jumps and that stalls one step in 30.
std::vector<double> noisy_steps(std::size_t count, unsigned seed) {
  std::mt19937 random{seed};
  std::vector<double> times;
  for (double level = 100; times.size() < count;) {
    if (random() % 60 == 0) level = 100 + static_cast<double>(random() % 40);
    const double stall = random() % 30 == 0 ? static_cast<double>(random() % 2000) : 0;
    times.push_back(level * std::normal_distribution<double>{1, 0.03}(random) + stall);
  }
  return times;
}

void add_every(std::size_t period, double extra, std::vector<double>& times) {
  for (std::size_t i = period - 1; i < times.size(); i += period) times[i] += extra;
}

}  // namespace

TEST_CASE("a cost that adds 10% is found with its period and size, below the machine's stalls") {
  const std::size_t period = GENERATE(range<std::size_t>(2, 21), 50, 100);
  std::vector<double> times = noisy_steps(1000, static_cast<unsigned>(period));
  const double extra = 12 * static_cast<double>(period);
  add_every(period, extra, times);
  const std::vector<Recurrence> found = find_recurrences(times);
  REQUIRE(found.size() == 1);
  CHECK(found[0].period == period);
  CHECK(found[0].extra == Approx(extra).epsilon(0.15));
}

TEST_CASE("noise alone is hardly ever called periodic") {
  int alarms = 0;
  for (unsigned seed = 0; seed < 300; ++seed)
    alarms += find_recurrences(noisy_steps(30 + seed, seed)).empty() ? 0 : 1;
  CHECK(alarms <= 3);
}

TEST_CASE("costs with different periods are told apart, and covered together") {
  std::vector<double> times = noisy_steps(2000, 1);
  add_every(4, 80, times);
  add_every(50, 30'000, times);
  const std::vector<Recurrence> found = find_recurrences(times);
  REQUIRE(found.size() == 2);
  CHECK((found[0].period == 50 && found[1].period == 4));
  CHECK(common_period(found) == 100);
}

TEST_CASE("three checkpoints are a period, and one or two ask for more steps") {
  std::vector<double> times(3000, 1.0);
  add_every(1000, 500, times);
  CHECK(find_recurrences(times).at(0).period == 1000);
  CHECK(find_open_stall(Series{times}.first(1200), 0).value().length_needed == 2000);
  CHECK(find_open_stall(Series{times}.first(2000), 0).value().length_needed == 3000);
  times[1999] = 1;
  CHECK_FALSE(find_open_stall(Series{times}.first(2000), 0));
}

TEST_CASE("a collector's slightly uneven gaps, and an epoch's short last batch, are periods too") {
  std::vector<double> times(500, 1.0);
  for (std::size_t tenths = 233; tenths < 5000; tenths += 233) times[tenths / 10] += 9;
  const Recurrence collector = find_recurrences(times).at(0);
  CHECK((collector.period == 23 && !collector.exact));

  times = noisy_steps(1000, 2);
  add_every(8, -60, times);
  const Recurrence last_batch = find_recurrences(times).at(0);
  CHECK(last_batch.period == 8);
  CHECK(last_batch.extra == Approx(-60).epsilon(0.15));
}

TEST_CASE("a ratio is cut where it has come to rest, and is not at rest while it falls") {
  std::mt19937 random{3};  // NOLINT(bugprone-random-generator-seed): the same series in each run
  std::vector<double> ratios(800);
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    ratios[i] = 0.1 * std::exp(-static_cast<double>(i) / 60) +
                std::normal_distribution<double>{0, 0.005}(random);
  }
  const Settling whole = judge_settling(ratios);
  CHECK((whole.drift == 0 && whole.cut >= 150 && whole.cut <= 300));
  CHECK(judge_settling(Series{ratios}.first(120)).drift < 0);
  const Settling rest = judge_settling(Series{ratios}.last(400));
  CHECK((rest.drift == 0 && rest.cut == 0));
}
