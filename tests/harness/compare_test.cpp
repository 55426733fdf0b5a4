#include <array>
#include <cmath>
#include <random>
#include <stepbench/harness/analysis/series_result.hpp>
#include <stepbench/harness/compare/compare_saved.hpp>
#include <stepbench/harness/compare/least_warmup.hpp>
#include <stepbench/ledger/figures/judge.hpp>
#include <stepbench/stepbench.hpp>

#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"
#include "tests/testing/gate.hpp"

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
  CHECK(fake_now_ns - start <= options.budget.value().count() * 11 / 10);
}

TEST_CASE("an arm that warms up late is compared in its steady state") {
  const Ns start = fake_now_ns;
  const Result result = compare(
      faked_comparison, [] { fake_now_ns += 100'000; },
      [&] { fake_now_ns += fake_now_ns - start < 200'000'000 ? 300'000 : 100'000; });
  CHECK(result.comparisons.at(0).mean_ratio == Approx(1).margin(0.01));
}

TEST_CASE("a periodic cost is paid in full, whatever its period and the warm-up") {
  const int period = GENERATE(2, 4, 5, 6, 11, 21, 100);
  CompareOptions options = faked_comparison;
  options.warmup = GENERATE(std::optional<std::int64_t>{}, std::optional<std::int64_t>{4});
  options.statistic = GENERATE("auto", "mean");
  int call = 0;
  const auto periodic = [&] {
    fake_now_ns += ++call % period == 0 ? 100'000 * (period + 1) : 100'000;
  };
  const Result result = compare(options, [] { fake_now_ns += 100'000; }, periodic);
  const Comparison& comparison = result.comparisons.at(0);
  CHECK(comparison.ratio == Approx(2).epsilon(0.005));
  CHECK(comparison.statistic == "mean");
  CHECK(testing::slower_by_more_than(result, 0.9));
  CHECK(result.arms.at(1).stats.mean_ns == Approx(200'000).epsilon(0.005));
  CHECK(result.arms.at(1).periodic_costs.at(0).period == period);
}

TEST_CASE("the median or a percentile decides where the user asks for it") {
  CompareOptions options = faked_comparison;
  const auto ratio_by = [&](const char* statistic) {
    options.statistic = statistic;
    int call = 0;
    const auto periodic = [&] { fake_now_ns += ++call % 8 == 0 ? 300'000 : 100'000; };
    return compare(options, [] { fake_now_ns += 100'000; }, periodic).comparisons.at(0);
  };
  CHECK(ratio_by("median").verdict == "same");
  CHECK(ratio_by("p90").ratio == Approx(3));
  CHECK(ratio_by("p90").verdict == "slower");
  CHECK(ratio_by("p99.99").verdict == "inconclusive");
  CHECK_THROWS_WITH(ratio_by("p100"), MENTIONS("statistic"));
}

TEST_CASE("slow calls that come at random count too, however rare and large") {
  using Case = std::pair<Ns, unsigned>;
  const Case step = GENERATE(Case{100'000, 20}, Case{1'000'000, 50}, Case{10'000'000, 10});
  CompareOptions options = faked_comparison;
  options.budget.reset();
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): the same calls in each run
  const auto stalling = [&] {
    fake_now_ns += step.first * (random() % step.second == 0 ? step.second + 1 : 1);
  };
  const Comparison comparison =
      compare(options, [&] { fake_now_ns += step.first; }, stalling).comparisons.at(0);
  CHECK(comparison.verdict == "slower");
  CHECK(comparison.ratio == Approx(2).epsilon(0.25));
}

TEST_CASE(
    "with no budget, a slow warm-up is waited out; with too short a one there is no verdict") {
  const auto settling = [](std::optional<std::chrono::nanoseconds> budget) {
    CompareOptions options = faked_comparison;
    options.budget = budget;
    double call = 0;
    const auto tuned = [&] { fake_now_ns += std::llround(1e6 + 3e6 * std::exp(-call++ / 200)); };
    return compare(options, [] { fake_now_ns += 2'000'000; }, tuned);
  };
  CHECK(settling(std::nullopt).comparisons.at(0).ratio == Approx(0.5).epsilon(0.01));
  const Result hurried = settling(1s);
  CHECK(hurried.comparisons.at(0).verdict == "inconclusive");
  CHECK_THAT(find_finding(hurried, "verdict_withheld")->message, MENTIONS("still falling"));
}

TEST_CASE("later processes warm up past what two processes both found slow, and no further") {
  const auto needed = [](auto own_ns, auto machine_ns) {
    std::vector<ArmRecord> first(2);
    std::vector<ArmRecord> second(2);
    for (int call = 2; call <= 256; ++call) {
      first[0].warmup_ns.push_back(1e6);
      second[0].warmup_ns.push_back(1e6);
      first[1].warmup_ns.push_back(own_ns(call) + machine_ns(call));
      second[1].warmup_ns.push_back(own_ns(call));
    }
    return least_warmup(first, second);
  };
  const auto none = [](int) { return 0.0; };
  const auto stall = [](int call) { return call == 50 ? 1e9 : 1e6; };
  CHECK(needed([](int) { return 1e6; }, stall) == 4);
  CHECK(needed(stall, none) == 50);
  CHECK(needed([](int call) { return call <= 20 ? 1.05e6 : 1e6; }, none) == 32);
}

TEST_CASE("arms are not the same on too few calls, or while a stall may yet come again") {
  CompareOptions brief = faked_comparison;
  brief.budget = 200ms;
  const auto constant = [] { fake_now_ns += 4'000'000; };
  CHECK_THAT(compare(brief, constant, constant).comparisons.at(0).obstacle, MENTIONS("too few"));

  int call = 0;
  const auto checkpointing = [&] { fake_now_ns += ++call % 1500 == 0 ? 100'000'000 : 100'000; };
  const Comparison comparison =
      compare(faked_comparison, [] { fake_now_ns += 100'000; }, checkpointing).comparisons.at(0);
  CHECK(comparison.verdict == "inconclusive");
  CHECK_THAT(comparison.obstacle, MENTIONS("come again"));
}

TEST_CASE("arms with memory of their own get an interval that allows for where it lies") {
  struct Owner final : Workload {
    Owner(Ns ns, Buffer buffer) : ns{ns}, buffer{buffer} {}
    void step() override { fake_now_ns += ns; }
    std::optional<std::vector<Buffer>> buffers() override { return {{buffer}}; }
    Ns ns;
    Buffer buffer;
  };
  const auto verdict = [](Ns second_ns, std::uintptr_t address, std::size_t bytes) {
    Owner first{100'000, {4096, bytes}};
    Owner second{second_ns, {address, bytes}};
    return compare(faked_comparison, {&first, &second}).comparisons.at(0).verdict;
  };
  CHECK(verdict(105'000, 4096, 1 << 16) == "slower");
  CHECK(verdict(105'000, 1 << 30, 1 << 16) == "inconclusive");
  CHECK(verdict(115'000, 1 << 30, 1 << 16) == "slower");
  CHECK(verdict(115'000, 1 << 30, 1 << 22) == "inconclusive");
  CHECK(verdict(130'000, 1 << 30, 1 << 22) == "slower");
}

TEST_CASE("what the arms return is compared within a tolerance that suits its type") {
  const auto returning = [](auto value) {
    return [value] {
      fake_now_ns += 100'000;
      return value;
    };
  };
  const auto outputs = [&](auto first, auto second) {
    return compare(faked_comparison, returning(first), returning(second)).comparisons.at(0).outputs;
  };
  CHECK(outputs(std::vector{1.0F, 2.0F}, std::array{1.0, 2.00001}) == "equal");
  CHECK(outputs(std::vector{1.0, 2.0}, std::array{1.0, 2.00001}) == "differ");
  CHECK(outputs(std::pair{7, 0.5}, std::pair{8, 0.5}) == "differ");
  std::vector<float> large(100'000, 1);
  const std::vector<float> untouched = large;
  large[54'321] = 2;
  CHECK(outputs(untouched, large) == "differ");

  int loss = 0;
  const auto training = [&] { return returning(++loss)(); };
  CHECK(compare(faked_comparison, returning(1), training).comparisons.at(0).outputs == "vary");

  const Result broken = compare(faked_comparison, returning(1.0), [] {
    fake_now_ns += 10'000;
    return std::nan("");
  });
  CHECK(broken.comparisons.at(0).verdict == "inconclusive");
  CHECK_THAT(find_finding(broken, "outputs_differ")->message, MENTIONS("is NaN in B only"));
}

TEST_CASE("two single runs settle a large difference but not a small one") {
  const Result small = compare_saved({saved(1000), saved(1050)});
  CHECK(small.comparisons.at(0).verdict == "inconclusive");
  CHECK_FALSE(testing::slower_by_more_than(small, 0.03));
  CHECK(find_finding(small, "single_runs") != nullptr);
  const Result large = compare_saved({saved(1000), saved(1300)});
  CHECK(testing::slower_by_more_than(large, 0.03));
  CHECK_FALSE(testing::slower_by_more_than(large, 0.25));
}

TEST_CASE("several saved benchmarks pair by name, and share the error rate") {
  std::vector<Result> before{saved(1000, "a")[0], saved(2000, "b")[0], saved(1, "gone")[0]};
  std::vector<Result> after{saved(1000, "b")[0], saved(1000, "a")[0]};
  after[0].machine = Machine{.cpu = "new"};
  before[1].machine = Machine{.cpu = "old"};
  const Result result = compare_saved({before, after});
  CHECK(result.comparisons.at(1).ratio == 0.5);
  CHECK(result.comparisons.at(1).confidence == 0.995);
  CHECK(result.unpaired.at(0).name == "gone");
  CHECK_THAT(find_finding(result, "machines_differ")->message, MENTIONS("cpu was 'old'"));
}
