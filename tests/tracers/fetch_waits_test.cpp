#include "stepbench/tracers/fetch_waits.hpp"

#include "stepbench/harness/finish.hpp"
#include "stepbench/result/step_shares.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/made_trace.hpp"

using namespace stepbench;

namespace {

// Ten measured steps of 1 ms, and two traced ones in which the pipeline has caught up.
Measurement with_gaps(const std::vector<Ns>& gaps_ns, std::int64_t taken) {
  testing::MadeTrace made;
  Measurement measurement;
  for (Ns i = 0; i < 10; ++i) made.step(1010 * i, 1010 * i + 1000, Phase::measured);
  for (const Ns start : {20'000, 21'000}) {
    made.step(start, start + 600, Phase::traced);
    made.add("IteratorGetNext", start, start + 10, Category::input);
    made.add("MatMul", start + 10, start + 600);
  }
  made.cost("MatMul", 0, 0);
  made.trace.costs[0].names.push_back(made.trace.names.intern("IteratorGetNext"));
  add_fetch_waits({gaps_ns, 10'200'000, taken}, made.trace);
  measurement.samples_ns.assign(10, 1e6);
  measurement.traced_samples_ns.assign(2, 6e5);
  measurement.trace = made.trace;
  return measurement;
}

}  // namespace

TEST_CASE("the gaps between a graph's fetches give the measured steps' wait for input") {
  for (const Ns each : {1, 2}) {
    const Result result = finish(with_gaps(std::vector<Ns>(100, 610'000 / each), 2 * each));
    CHECK(row_per_step_ns(result, Category::input) == Approx(400'000));
    CHECK(row_per_step_ns(result, Category::host_ops) == Approx(600'000).margin(100));
    CHECK(result.breakdown_basis.measured_rows == std::vector{Category::input});
  }
}

TEST_CASE("gaps are not used where the steps fetch unequally often") {
  CHECK(with_gaps(std::vector<Ns>(100, 610'000), 3).trace->counters.empty());
}
