#include "stepbench/result/merge.hpp"

#include "stepbench/result/json/messages.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

// Two steps of 1000 ns, with every kind of total that is divided by the number of steps.
Result synthetic_run() {
  Result run;
  run.samples_ns = {1000, 1000};
  run.stats = stats::summarize(run.samples_ns);
  run.throughput = {1e6, "steps"};
  run.steps = {{0, 1000}, {1, 1000}};
  run.traced_pass = {2, 1000};
  run.ledger_ns[Category::python] = 1400;
  run.ledger_ns[Category::device_ops] = 600;
  run.estimates = {{Category::python, 1300, 1500}};
  run.ops = {{"gemm", Category::device_ops, 4, 600, 600}};
  run.overlap_ns = 100;
  run.device = {.kernels = 4, .busy_ns = 600};
  run.sampling = {.samples = 20,
                  .libraries = {{"python3", "", Category::python, 1400}},
                  .functions = {{"loop", "a.py", 3, 1400, 1400}}};
  run.garbage_collection = {2, 1, 300, 300};
  run.gpu = {.devices = {{.lowest_sm_mhz = 900, .readings = 1}}, .spans = {{"forward", 4, 600}}};
  run.device_diagnosis = {.devices = {{.kernels = 4, .busy_ns = 600}},
                          .idle_causes = {{"loop", Category::python, 1400}},
                          .launches = {{"gemm", "launch", "mm", 4, 600}},
                          .kernels = 4,
                          .median_kernel_ns = 150,
                          .copy_ns = 40,
                          .syncs = {2, 80}};
  run.device_diagnosis->idle_ns[Category::python] = 1400;
  return run;
}

std::vector<double> figures_per_step(const Result& run) {
  const DeviceDiagnosis& device = *run.device_diagnosis;
  std::vector<double> figures;
  for (const Ns total :
       {*run.ledger_ns[Category::python], run.estimates.at(0).high_ns, run.ops.at(0).self_ns,
        run.ops.at(0).count, *run.overlap_ns, run.device->kernels, run.sampling->samples,
        run.sampling->libraries.at(0).self_ns, run.sampling->functions.at(0).self_ns,
        run.sampling->functions.at(0).total_ns, run.garbage_collection->total_ns,
        run.gpu->spans.at(0).device_ns, device.devices.at(0).busy_ns,
        *device.idle_ns[Category::python], device.idle_causes.at(0).idle_ns,
        device.launches.at(0).device_ns, device.kernels, device.copy_ns, device.syncs.idle_ns}) {
    figures.push_back(per_step(run, static_cast<double>(total)));
  }
  return figures;
}

}  // namespace

TEST_CASE("merging like runs leaves every figure of one step as it was") {
  const Result run = synthetic_run();
  const Result sent = result_from_json(to_json(run));
  const Result whole = merge({run, sent, sent, sent});
  CHECK(whole.steps.size() == 8);
  CHECK(whole.processes.size() == 4);
  CHECK(figures_per_step(whole) == figures_per_step(run));
  CHECK(whole.device_diagnosis->median_kernel_ns == 150);
  CHECK(whole.garbage_collection->longest_ns == 300);
  CHECK(whole.throughput->per_second == 1e6);
}

TEST_CASE("lists are merged by their keys, and stay ordered") {
  Result other = synthetic_run();
  other.ops = {{"conv", Category::device_ops, 1, 900, 900}, {"gemm", Category::host_ops, 1, 5, 5}};
  other.gpu->devices[0].lowest_sm_mhz = 700;
  const Result whole = merge({synthetic_run(), other});
  REQUIRE(whole.ops.size() == 3);
  CHECK(whole.ops[0].name == "conv");
  CHECK(whole.ops[1].self_ns == 600);
  CHECK(whole.gpu->devices.at(0).lowest_sm_mhz == 700);
}

TEST_CASE("a run whose ledger is of another kind gives only its samples and readings") {
  Result other = synthetic_run();
  other.ops[0].self_ns = 1;
  SECTION("it had no traced pass") { other.traced_pass.reset(); }
  SECTION("its steps were batches") { other.calls_per_sample = 10; }
  const Result whole = merge({synthetic_run(), other});
  CHECK(whole.stats.n == 4);
  CHECK(whole.steps.size() == 2);
  CHECK(figures_per_step(whole) == figures_per_step(synthetic_run()));
  CHECK(whole.gpu->devices.at(0).readings == 2);
}

TEST_CASE("a failure in any run, and a workload's finding from any, reach the whole") {
  Result other = synthetic_run();
  mark_incomplete(other, std::make_exception_ptr(std::runtime_error{"out of memory"}));
  other.findings = {{"own", "Seen here.", "Act.", 1, "workload"}};
  const Result whole = merge({synthetic_run(), other, other});
  CHECK_FALSE(whole.complete);
  CHECK(whole.error == "out of memory");
  CHECK(whole.findings.size() == 1);
}
