#include <random>
#include <stepbench/harness/analysis/series_result.hpp>
#include <stepbench/harness/compare/compare_saved.hpp>
#include <stepbench/ledger/figures/judge.hpp>
#include <stepbench/stepbench.hpp>

#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"

using namespace stepbench;
using namespace std::chrono_literals;
using testing::fake_now_ns;

namespace {

const CompareOptions faked_comparison{
    .budget = 500ms, .trace = false, .clock = [] { return fake_now_ns; }};

// A step on a machine that is half as slow again for 30 ms in every 70, with 1% of jitter.
auto step_of(double ns) {
  return [ns, random = std::mt19937{static_cast<unsigned>(ns)}]() mutable {
    const double mood = fake_now_ns % 70'000'000 < 30'000'000 ? 1.5 : 1;
    fake_now_ns += static_cast<Ns>(ns * mood * std::normal_distribution<double>{1, 0.01}(random));
  };
}

std::vector<Result> saved(double ns, const char* name = "step") {
  return {result_of({name, std::vector<double>(50, ns)})};
}

}  // namespace

TEST_CASE("pairing finds 3% under a drift of 50%, and calls equal code the same") {
  const Comparison slower =
      compare(faked_comparison, step_of(100'000), step_of(103'000)).comparisons.at(0);
  CHECK(slower.verdict == "slower");
  CHECK(slower.ratio == Approx(1.03).margin(0.004));
  CHECK(compare(faked_comparison, step_of(103'000), step_of(100'000)).comparisons.at(0).verdict ==
        "faster");
  const Result same = compare(faked_comparison, step_of(100'000), step_of(100'001));
  CHECK(same.comparisons.at(0).verdict == "same");
  CHECK(find_finding(same, "one_process") != nullptr);
}

TEST_CASE("blocks adapt to steps from a microsecond to seconds") {
  const Ns step = GENERATE(Ns{1000}, Ns{2'000'000'000});
  CompareOptions options = faked_comparison;
  options.budget = std::chrono::nanoseconds{step == 1000 ? 20'000'000 : 30 * step};
  const Ns start = fake_now_ns;
  const Result result =
      compare(options, [&] { fake_now_ns += step; }, [&] { fake_now_ns += 2 * step; });
  CHECK(result.comparisons.at(0).ratio == Approx(2));
  CHECK(result.comparisons.at(0).verdict == "slower");
  CHECK(fake_now_ns - start <= options.budget.count() * 11 / 10);
}

TEST_CASE("an arm that warms up late is compared in its steady state") {
  const Ns start = fake_now_ns;
  const Result result = compare(
      faked_comparison, [] { fake_now_ns += 100'000; },
      [&] { fake_now_ns += fake_now_ns - start < 200'000'000 ? 300'000 : 100'000; });
  CHECK(result.comparisons.at(0).mean_ratio == Approx(1).margin(0.01));
}

TEST_CASE("a rare slow step leaves the medians equal, and the means say so") {
  int call = 0;
  const Result result = compare(
      faked_comparison, [] { fake_now_ns += 100'000; },
      [&] { fake_now_ns += ++call % 21 == 0 ? 2'200'000 : 100'000; });
  CHECK(result.comparisons.at(0).ratio == Approx(1));
  CHECK(result.comparisons.at(0).mean_ratio == Approx(2).margin(0.15));
  CHECK(find_finding(result, "mean_disagrees") != nullptr);
}

TEST_CASE("two single runs settle a large difference but not a small one") {
  const Result small = compare_saved(saved(1000), saved(1050));
  CHECK(small.comparisons.at(0).verdict == "inconclusive");
  CHECK_FALSE(slower_by_more_than(small, 0.03));
  CHECK(find_finding(small, "single_runs") != nullptr);
  const Result large = compare_saved(saved(1000), saved(1300));
  CHECK(slower_by_more_than(large, 0.03));
  CHECK_FALSE(slower_by_more_than(large, 0.25));
}

TEST_CASE("several saved benchmarks pair by name, and share the error rate") {
  std::vector<Result> before{saved(1000, "a")[0], saved(2000, "b")[0], saved(1, "gone")[0]};
  std::vector<Result> after{saved(1000, "b")[0], saved(1000, "a")[0]};
  after[0].machine = Machine{.cpu = "new"};
  before[1].machine = Machine{.cpu = "old"};
  const Result result = compare_saved(before, after);
  CHECK(result.comparisons.at(1).ratio == 0.5);
  CHECK(result.comparisons.at(1).confidence == 0.975);
  CHECK_THAT(result.notes.at(0), MENTIONS("gone"));
  CHECK_THAT(find_finding(result, "machines_differ")->message, MENTIONS("cpu was 'old'"));
}
