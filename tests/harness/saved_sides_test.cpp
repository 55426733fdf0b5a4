// Comparisons of saved runs, on synthetic series.
#include <cmath>
#include <random>
#include <stepbench/harness/compare/compare_saved.hpp>
#include <stepbench/harness/finish.hpp>
#include <stepbench/ledger/figures/judge.hpp>
#include <stepbench/ledger/figures/saved_sides.hpp>

#include "tests/testing/catch.hpp"
#include "tests/testing/gate.hpp"

using namespace stepbench;

namespace {

// Steps of 1 ms times `factor(step)`, with 1% of jitter.
template <class Factor>
Result saved_run(int steps, Factor factor, std::string name = "step") {
  static std::mt19937 random{1};
  Measurement measurement = new_measurement("run", std::move(name));
  measurement.order = SampleOrder::in_turns;
  for (int step = 0; step < steps; ++step) {
    measurement.samples_ns.push_back(1e6 * factor(step) *
                                     std::normal_distribution<double>{1, 0.01}(random));
  }
  return finish(std::move(measurement));
}

Result level_run(int steps, double level = 1, std::string name = "step") {
  return saved_run(steps, [=](int) { return level; }, std::move(name));
}

// The last step of each period adds `share` to the mean.
Result periodic_run(int steps, int period, double share) {
  return saved_run(steps, [=](int step) { return (step + 1) % period ? 1 : 1 + share * period; });
}

template <class Make>
Result in_ten_processes(Make make) {
  Measurement whole = new_measurement("run", "step");
  auto& runs = whole.parts.emplace<Repeats>().runs;
  while (runs.size() < 10) runs.push_back(make());
  return finish(std::move(whole));
}

}  // namespace

TEST_CASE("a cost in every nth step of a saved run fails the gate, and its removal is a gain") {
  const int period = GENERATE(2, 3, 5, 20, 50, 100);
  const int steps = GENERATE(200, 330, 1000);
  CAPTURE(period, steps);
  const Result plain = level_run(steps);
  const Result costly = periodic_run(steps, period, 1);
  const Result result = compare_saved({{plain}, {costly}});
  CHECK(result.comparisons.at(0).statistic == "mean");
  CHECK(result.comparisons.at(0).ratio == Approx(2).epsilon(0.05));
  CHECK(testing::slower_by_more_than(result, 0.1));
  CHECK(compare_saved({{costly}, {plain}}).comparisons.at(0).verdict == "faster");
  CHECK(
      compare_saved({{costly}, {periodic_run(steps + 17, period, 1)}}).comparisons.at(0).verdict ==
      "inconclusive");
}

TEST_CASE("time that a saved run waited for a CPU is no slow-down") {
  const auto [statistic, crowded] =
      GENERATE(table<const char*, Result>({{"auto", periodic_run(1000, 20, 1)},
                                           {"p99", periodic_run(1000, 20, 1)},
                                           {"auto", level_run(1000, 2)}}));
  Result run = crowded;
  const auto verdict = [&run, statistic = statistic] {
    return compare_saved({{level_run(1000)}, {run}, statistic}).comparisons.at(0).verdict;
  };
  run.machine.emplace().preempted_share = 0.001;
  CHECK(verdict() == "slower");
  run.machine->preempted_share = 0.5;
  CHECK(verdict() == "inconclusive");
}

TEST_CASE("fresh processes show a periodic cost of a tenth, although the medians are the same") {
  const Result result =
      compare_saved({{in_ten_processes([] { return level_run(300); })},
                     {in_ten_processes([] { return periodic_run(300, 20, 0.1); })}});
  CHECK(testing::slower_by_more_than(result, 0.05));
}

TEST_CASE("a lone outlier in a saved run neither makes a verdict nor hides one") {
  const int steps = GENERATE(10, 100, 1000);
  const Result spiked = saved_run(steps, [&](int step) { return step == 7 ? 3.0 * steps : 1.0; });
  for (const char* statistic : {"auto", "mean"}) {
    CHECK(compare_saved({{level_run(steps)}, {spiked}, statistic}).comparisons.at(0).verdict ==
          "inconclusive");
  }
  if (steps == 10) return;  // too few to tell an outlier from a change of level
  const Result milder = saved_run(steps, [&](int step) { return step == 7 ? 0.5 * steps : 1.0; });
  CHECK(testing::slower_by_more_than(compare_saved({{milder}, {level_run(steps, 1.5)}}), 0.1));
}

TEST_CASE("saved runs are judged by the statistic that is asked for") {
  const Result plain = level_run(1000);
  const Result tailed = periodic_run(1000, 20, 0.5);
  const auto by = [&](const char* statistic) {
    return compare_saved({{plain}, {tailed}, statistic}).comparisons.at(0);
  };
  CHECK(by("median").ratio == Approx(1).epsilon(0.01));
  CHECK(by("mean").ratio == Approx(1.5).epsilon(0.01));
  CHECK(by("p99").ratio == Approx(11).epsilon(0.03));
  CHECK(by("p99").verdict == "slower");
  CHECK(by("p90").verdict == "inconclusive");
  CHECK(by("p99.9").verdict == "inconclusive");
  CHECK_THAT(by("p99.9").obstacle, MENTIONS("2995 samples"));
  CHECK_THROWS_WITH(by("p100"), MENTIONS("statistic"));
}

TEST_CASE("a few repeats that happen to agree do not make a small difference certain") {
  const auto twice = [](double level) {
    Measurement whole = new_measurement("run", "step");
    whole.parts = Repeats{{level_run(100, level), level_run(100, level)}};
    return finish(std::move(whole));
  };
  CHECK(compare_saved({{twice(1)}, {twice(1.08)}}).comparisons.at(0).verdict == "inconclusive");
}

TEST_CASE(
    "a run that fell wholly into a slow period is not slower where others show such periods") {
  SavedSides sides;
  for (int pair = 0; pair < 20; ++pair) {
    const std::string name = std::to_string(pair);
    const auto on_and_off = [&](int step) { return pair % 2 == 1 && step < 30 ? 1.4 : 1.0; };
    sides.before.push_back(saved_run(100, on_and_off, name));
    sides.after.push_back(level_run(100, pair == 0 ? 1.4 : pair == 2 ? 2 : 1, name));
  }
  const Result result = compare_saved(sides);
  CHECK(result.comparisons.at(0).verdict == "inconclusive");
  CHECK(result.comparisons.at(2).verdict == "slower");
}

TEST_CASE("a saved side with a rank that failed gets no ratio, and is named") {
  Result job = level_run(50, 0.01);
  job.ranks.push_back(level_run(5, 1, "rank 1"));
  mark_incomplete(job.ranks.back(), nullptr);
  const Result result = compare_saved({{level_run(50)}, {job}});
  CHECK(result.comparisons.at(0).verdict == "inconclusive");
  CHECK(std::isnan(result.comparisons.at(0).ratio));
  CHECK(checks_of(result).at(0).failure == "step (new) failed: rank 1: interrupted");
}
