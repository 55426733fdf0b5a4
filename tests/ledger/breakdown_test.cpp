#include <sstream>

#include "stepbench/harness/finish.hpp"
#include "stepbench/result/json/messages.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/result/merge.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/trace/samples.hpp"
#include "stepbench/tracers/formats/chrome_writer.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/made_trace.hpp"

using namespace stepbench;

namespace {

// A synthetic step, in µs: input, then 100 ops of 2 with 2 of framework code before each, then one
// large op of 400. The profiler adds 3 inside each op and 2 before it.
struct TinyOps {
  Ns measured_input = 200;
  Ns traced_input = 200;
  Ns calibrated_inside = 3;
  Ns collection = 0;  // of garbage, in each measured step
  Ns blocked = 0;     // outside any span, in each measured step

  Measurement measurement() const {
    testing::MadeTrace made;
    Measurement measured;
    Ns now = 0;
    for (int i = 0; i < 10; ++i) {
      const Ns wall = measured_input + 800 + collection + blocked;
      made.add("load", now, now + measured_input, Category::input);
      if (collection > 0)
        made.add("collect", now + wall - collection, now + wall, Category::python);
      made.step(now, now + wall, Phase::measured,
                OsUsage{.blocked_ns = 1000 * (blocked + measured_input - traced_input)});
      measured.samples_ns.push_back(1000.0 * static_cast<double>(wall));
      now += wall;
    }
    auto samples = std::make_shared<Samples>(Samples{.thread_id = 1, .period_ns = 4000});
    samples->sites = {{"libtorch", "", Category::framework}};
    for (int i = 0; i < 10; ++i) {
      const Ns start = now;
      made.add("load", now, now + traced_input, Category::input);
      now += traced_input;
      for (int op = 0; op < 100; ++op, now += 9) {
        samples->code.push_back({1000 * (now + 1)});
        made.add("tiny", now + 4, now + 9);
      }
      made.add("large", now, now + 400);
      made.step(start, now += 400, Phase::traced, OsUsage{});
      measured.traced_samples_ns.push_back(1000.0 * static_cast<double>(now - start));
    }
    made.cost("tiny", calibrated_inside, 2);
    made.trace.costs[0].names.push_back(made.trace.names.intern("large"));
    made.trace.observed[Category::wait] = made.trace.observed[Category::preempted] = true;
    made.trace.samples = samples;
    measured.trace = std::move(made.trace);
    return measured;
  }

  Result result() const { return finish(measurement()); }
};

double row_us(const Result& result, Category row) { return row_per_step_ns(result, row) / 1000; }

double op_us(const Result& result, const std::string& name) {
  return std::ranges::find(result.ops, name, &Op::name)->step_ns / 1000;
}

}  // namespace

TEST_CASE("the tracer's cost leaves the tiny ops and the framework, and not the large op") {
  const Result result = TinyOps{}.result();
  CHECK(row_us(result, Category::input) == Approx(200));
  CHECK(row_us(result, Category::framework) == Approx(200).margin(4));
  CHECK(op_us(result, "tiny") == Approx(200).margin(4));
  CHECK(op_us(result, "large") == Approx(400).margin(4));
  CHECK(result.ledger_ns[Category::host_ops] == 10 * 900'000);
  const BreakdownBasis& basis = result.breakdown_basis;
  CHECK(basis.kind == "corrected");
  CHECK(basis.traced_ns == Approx(1'500'000));
  CHECK(basis.removed.at(0).events == Approx(101));
  CHECK(*basis.replay_error == Approx(0).margin(0.006));
  CHECK(find_finding(result, "uncertain_split") == nullptr);
  CHECK(result.critical_path->parts.at(0).name == "large");
}

TEST_CASE("input keeps its measured time where the pipeline caught up in the traced pass") {
  const Result result = TinyOps{.measured_input = 600, .traced_input = 20}.result();
  CHECK(row_us(result, Category::input) == Approx(600));
  CHECK(op_us(result, "load") == Approx(600));
  CHECK(row_us(result, Category::wait) < 5);
  CHECK(op_us(result, "large") == Approx(400).margin(4));
  CHECK(find_finding(result, "input_bound") != nullptr);
  CHECK(result.breakdown_basis.uncertain);
  CHECK_THAT(result.breakdown_basis.reason, Catch::Matchers::StartsWith("input took "));
}

TEST_CASE("what only the measured steps hold is in the breakdown") {
  const Result result = TinyOps{.collection = 50, .blocked = 30}.result();
  CHECK(row_us(result, Category::python) == Approx(50));
  CHECK(op_us(result, "collect") == Approx(50));
  CHECK(row_us(result, Category::wait) == Approx(30).margin(2));
  CHECK(row_us(result, Category::host_ops) == Approx(600).margin(5));
  CHECK(total_ns(result.breakdown_ns) == Approx(result.stats.mean_ns).epsilon(1e-9));
}

TEST_CASE("a wrong calibration shows in the replay's error, and spares the large op") {
  const Result result = TinyOps{.calibrated_inside = 1}.result();
  CHECK(*result.breakdown_basis.replay_error == Approx(0.2).margin(0.01));
  CHECK(find_finding(result, "uncertain_split") != nullptr);
  CHECK(row_us(result, Category::input) == Approx(200));
  CHECK(op_us(result, "large") == Approx(400).margin(30));  // scaling all alike would give 333
  CHECK(total_ns(result.breakdown_ns) == Approx(result.stats.mean_ns).epsilon(1e-9));
}

TEST_CASE("kernels keep their time where the thread blocked for less in the measured steps") {
  testing::MadeTrace made;
  made.step(0, 1100, Phase::measured, OsUsage{.blocked_ns = 700'000});
  made.step(2000, 3500, Phase::traced, OsUsage{.blocked_ns = 1'000'000});
  made.kernel("gemm", 2000, 2010, 3010);
  made.off_cpu(2010, 3010);
  made.cost("gemm", 0, 0);
  Measurement measurement;
  measurement.samples_ns = {1.1e6};
  measurement.traced_samples_ns = {1.5e6};
  measurement.trace = made.trace;
  CHECK(row_us(finish(measurement), Category::device_ops) == Approx(1000).margin(3));
}

TEST_CASE("merged runs count by their samples, and still sum to the mean") {
  const Result whole =
      merge({TinyOps{}.result(), TinyOps{.measured_input = 400, .traced_input = 400}.result()});
  CHECK(row_us(whole, Category::input) == Approx(300));
  CHECK(op_us(whole, "load") == Approx(300));
  CHECK(total_ns(whole.breakdown_ns) == Approx(whole.stats.mean_ns));
  CHECK(*whole.breakdown_basis.replay_error == Approx(0).margin(0.006));
}

TEST_CASE("a saved trace keeps the calibration") {
  Measurement measurement = TinyOps{}.measurement();
  measurement.trace->one_cpu = true;
  std::ostringstream text;
  write_chrome_trace(*measurement.trace, text);
  measurement.trace = parse_trace(text.str()).trace;
  CHECK(measurement.trace->one_cpu);
  CHECK(finish(measurement).breakdown_ns == TinyOps{}.result().breakdown_ns);
}

TEST_CASE("a result that was saved without a breakdown gets one, which says that it is scaled") {
  Result old = TinyOps{}.result();
  old.breakdown_ns = {};
  old.breakdown_basis = {};
  const Result loaded = result_from_json(to_json(old));
  CHECK(loaded.breakdown_basis.kind == "traced");
  CHECK(loaded.breakdown_basis.uncertain);
  CHECK(row_us(loaded, Category::host_ops) == Approx(600));
}

TEST_CASE("on one CPU, a worker's op claims only the time in which the step's thread was off it") {
  testing::MadeTrace made;
  made.step(0, 1000, Phase::measured);
  made.add("op", 0, 1000, Category::host_ops, testing::MadeTrace::worker);
  made.off_cpu(100, 500, Category::preempted);
  made.trace.one_cpu = GENERATE(false, true);
  Measurement measurement;
  measurement.samples_ns = {1e6};
  measurement.trace = made.trace;
  CHECK(row_us(finish(measurement), Category::host_ops) == (made.trace.one_cpu ? 400 : 1000));
}
