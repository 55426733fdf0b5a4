#include "stepbench/harness/compare/compare.hpp"
#include "stepbench/harness/loop/loop_profiler.hpp"
#include "stepbench/harness/run/cold_start.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/host/span.hpp"
#include "tests/gpu/stand_in_gpu.hpp"

using namespace stepbench;
using testing::few_steps;
using testing::StandInGpu;

namespace {

constexpr Ns kernel_ns = 1'000'000;

void queue_kernel() {
  stand_in::use_device(0);
  const Span outer{"forward", Category::group};
  const Span span{"matmul"};
  stand_in::launch_lasting("gemm", kernel_ns);
}

void check_not_measured(const Result& result, const std::string& why) {
  CHECK(result.complete);
  CHECK(result.stats.min_ns >= kernel_ns);
  CHECK(!result.device);
  CHECK(!result.ledger_ns[Category::device_ops]);
  CHECK(!result.ledger_ns[Category::launch]);
  REQUIRE(result.gpu);
  CHECK_THAT(result.gpu->not_traced, MENTIONS(why));
}

}  // namespace

TEST_CASE(
    "a step that only queues work ends when the device has finished, from the first call on") {
  const StandInGpu gpu;
  const Result result = run(few_steps(), queue_kernel);
  CHECK(result.first_call->wall_ns >= kernel_ns);
  CHECK(result.stats.min_ns >= kernel_ns);
  CHECK(result.samples_ns.size() == 4);
  REQUIRE(result.traced_pass);
  REQUIRE(result.steps.size() == 4);
  for (const StepLedger& step : result.steps)
    CHECK(*step.ledger_ns[Category::device_ops] >= kernel_ns);
  REQUIRE(result.gpu->spans.size() == 1);
  CHECK(result.gpu->spans[0].name == "matmul");
  CHECK(result.gpu->spans[0].count == 4);
  CHECK(result.gpu->spans[0].device_ns == result.ledger_ns[Category::device_ops]);
}

TEST_CASE("a planted cost of launching lands in the launch row") {
  const StandInGpu gpu{"launch_us=500"};
  const Result result = run(few_steps(), queue_kernel);
  for (const StepLedger& step : result.steps) CHECK(*step.ledger_ns[Category::launch] >= 500'000);
}

TEST_CASE("a step ends when every device in use has finished") {
  const StandInGpu gpu;
  const Result result = run(few_steps(), [] {
    stand_in::use_device(1);
    stand_in::launch_lasting("other", 2 * kernel_ns, 30, 1);
    queue_kernel();
  });
  CHECK(result.stats.min_ns >= 2 * kernel_ns);
  CHECK(result.gpu->devices.size() == 2);
  CHECK(std::ranges::count(result.trace->tracks, 1, &Track::device) == 1);
  CHECK(stand_in::context_stack() == std::vector{0});
}

TEST_CASE("a driver that is loaded but not in use is left alone") {
  const StandInGpu gpu;
  stand_in::driver().initialised = GENERATE(false, true);
  const Result result = run(few_steps(), [] {});
  CHECK(!result.gpu);
  CHECK(!result.traced_pass);
}

TEST_CASE("the wait for the device can be switched off") {
  const StandInGpu gpu;
  RunOptions options = few_steps();
  options.gpu = {.wait = false, .trace = false};
  CHECK(!run(options, queue_kernel).gpu->waited);
  CHECK(!stand_in::idle());
}

TEST_CASE("a fault on the device ends the run with its name") {
  const StandInGpu gpu{"sync_error=700"};
  const Result result = run(few_steps(), queue_kernel);
  CHECK(!result.complete);
  CHECK_THAT(result.error, MENTIONS("waiting for the GPU failed"));
}

TEST_CASE("a GPU that cannot be traced is timed, and reads as not measured") {
  const StandInGpu gpu{"taken"};
  const Result result = run(few_steps(), queue_kernel);
  check_not_measured(result, "another profiler");
  CHECK(!result.traced_pass);
  CHECK(find_finding(result, "gpu_not_traced") != nullptr);
}

TEST_CASE("a tracer that saw no device work gives no zero") {
  const StandInGpu gpu{"blind"};
  check_not_measured(run(few_steps(), queue_kernel), "none run");
}

TEST_CASE("tracing that the user switched off is no finding") {
  const StandInGpu gpu;
  RunOptions options = few_steps();
  (GENERATE(true, false) ? options.trace : options.gpu.trace) = false;
  const Result result = run(options, queue_kernel);
  check_not_measured(result, "tracing was off");
  CHECK(find_finding(result, "gpu_not_traced") == nullptr);
}

TEST_CASE("CUPTI is left to a tracer that says it traces the GPU") {
  struct Profiler final : Tracer {
    void start() override {}
    void stop(Trace& trace) override { trace.observed[Category::device_ops] = true; }
    bool traces_gpu() const override { return true; }
  };
  const StandInGpu gpu;
  RunOptions options = few_steps();
  options.tracers = {std::make_shared<Profiler>()};
  const Result result = run(options, queue_kernel);
  CHECK(result.device->kernels == 0);
  CHECK(result.gpu->traced_by == "the workload's profiler");
}

TEST_CASE("steps after the buffers were full get no ledger, and those before a whole one") {
  const StandInGpu gpu;
  RunOptions options{.warmup = 1, .iters = 2, .trace_cap_bytes = 128 << 10, .traced_iters = 30};
  options.gpu.pacing = Pacing::step;
  const auto step = [](int kernels) {
    return [=] {
      stand_in::use_device(0);
      for (int i = 0; i < kernels; ++i) stand_in::launch_lasting("k", 100);
    };
  };
  const Result result = run(options, step(20));
  REQUIRE(!result.steps.empty());
  CHECK(result.quality.at("steps_without_ledger") == 30 - std::ssize(result.steps));
  CHECK(std::ranges::find(result.ops, "k", &Op::name)->count == 20 * std::ssize(result.steps));
  CHECK(find_finding(result, "gpu_records_lost") != nullptr);

  const Result none = run(options, step(200));
  CHECK(!none.device);
  CHECK_THAT(none.gpu->fix, MENTIONS("--trace-cap"));
}

TEST_CASE("clocks are recorded, and an idle GPU does not count as throttled") {
  const StandInGpu gpu;
  const Result result = run(few_steps(), queue_kernel);
  const GpuDevice& device = result.gpu->devices.at(0);
  CHECK(device.lowest_sm_mhz == 2000);
  CHECK(device.memory_mhz == 5000);
  CHECK(device.throttled_readings == 0);
  CHECK(!device.highest_temperature_c);
  CHECK(find_finding(result, "gpu_throttled") == nullptr);
}

TEST_CASE("throttling is a finding that names its causes") {
  const StandInGpu gpu{"throttled=36"};
  const Result result = run(few_steps(), queue_kernel);
  const Finding* finding = find_finding(result, "gpu_throttled");
  REQUIRE(finding != nullptr);
  CHECK_THAT(finding->message, MENTIONS("power cap and heat") && MENTIONS("1200 of 2000 MHz"));
}

TEST_CASE("a cold start shows the first call's loading of code, which a normal run cannot") {
  const StandInGpu gpu{"load_us=3000"};
  CallableWorkload workload{queue_kernel};
  const Result cold = trace_cold_start(few_steps(), workload);
  REQUIRE(cold.steps.size() == 1);
  CHECK(*cold.ledger_ns[Category::compile] >= 3'000'000);
  CHECK(cold.first_call->compile_ns == cold.ledger_ns[Category::compile]);
  CHECK(cold.device->kernels == 1);
  CHECK(cold.gpu->not_traced.empty());
  CHECK(run(few_steps(), workload).ledger_ns[Category::compile] == 0);
}

TEST_CASE("a cold start of a workload that uses no GPU is refused") {
  const StandInGpu gpu;
  CallableWorkload workload{[] {}};
  CHECK_THROWS_AS(trace_cold_start(few_steps(), workload), InputError);
}

TEST_CASE("a loop's profiler waits for the GPU, and traces it in the window") {
  const StandInGpu gpu;
  LoopProfiler profiler{{.window = {8, 11},
                         .trace_cap_bytes = testing::small_cap_bytes,
                         .gpu = {.pacing = Pacing::step}}};
  profiler.resume();
  while (!profiler.window_closed()) {
    queue_kernel();
    profiler.step();
  }
  const Result result = profiler.finish();
  CHECK(result.stats.min_ns >= kernel_ns);
  REQUIRE(result.steps.size() == 4);
  CHECK(result.ledger_ns[Category::device_ops] >= 4 * kernel_ns);
  REQUIRE(result.gpu);
  CHECK(result.gpu->spans.at(0).count == 4);
}

TEST_CASE("each arm of a comparison has its own kernels traced") {
  const StandInGpu gpu;
  const Result result = compare(
      {.budget = std::chrono::milliseconds{100}, .run = {.traced_iters = 3}}, queue_kernel, [] {
        queue_kernel();
        stand_in::launch_lasting("extra", kernel_ns);
      });
  CHECK(result.arms.at(0).steps.size() == 3);
  const std::vector<Change>& ops = result.comparisons.at(0).ops;
  const auto extra = std::ranges::find(ops, "extra", &Change::name);
  REQUIRE(extra != ops.end());
  CHECK(extra->before_ns == 0);
  CHECK(extra->after_ns > 0);
  CHECK(testing::exactly(result.arms.at(1).device_time->stats.median_ns, 2 * kernel_ns));
}

TEST_CASE("at loop pace each traced step reports the work that it launched, which ran later") {
  const StandInGpu gpu{GENERATE("", "cuda13_launch")};
  std::function<void()> own_wait;
  if (GENERATE(false, true)) own_wait = [] { stand_in::drain_device(0); };
  CallableWorkload workload{testing::planted_step(0, 5 * kernel_ns), own_wait};
  const Result result = run({.warmup = 5, .iters = 20}, workload);
  REQUIRE(result.steps.size() == 20);
  for (const StepLedger& step : result.steps) CHECK(step.device_launched_ns == 5 * kernel_ns);
  const LaunchedWork& work = *result.device_diagnosis->launched;
  CHECK(work.late_ns > work.busy_ns / 2);
  CHECK(row_share(result, Category::device_ops) > 0.8);
  CHECK(result.ledger_ns[Category::launch]);
}

TEST_CASE("an allocation within a step counts towards the peak of memory") {
  const StandInGpu gpu;
  const Result result = run(few_steps(), [] {
    queue_kernel();
    stand_in::note_memory(&kernel_ns, 5 << 20);
    stand_in::note_memory(&kernel_ns, -(5 << 20));
  });
  CHECK(result.memory->peak_bytes == 5 << 20);
}

TEST_CASE("kinds that another client left enabled do not keep our clock out") {
  const StandInGpu gpu{"foreign"};
  CHECK(run(few_steps(), queue_kernel).device->kernels >= 4);
}

TEST_CASE("a profiler that takes CUPTI over halfway gives a finding, and no idle device") {
  const StandInGpu gpu{"stolen_at=3"};
  const Result result = run(few_steps(), queue_kernel);
  check_not_measured(result, "another profiler");
  CHECK(!result.ledger_ns[Category::transfer]);
}

TEST_CASE("a loop whose host is far ahead has the device in its breakdown, or else a wait") {
  const bool traced = GENERATE(true, false);
  const StandInGpu gpu{traced ? "" : "taken"};
  LoopProfiler profiler{{.window = {10, 15}}};
  for (profiler.resume(); !profiler.window_closed(); profiler.step()) {
    const Span span{"hidden input", Category::input};
    testing::planted_step(kernel_ns, 20 * kernel_ns)();
  }
  const Result result = profiler.finish();
  CHECK(row_share(result, traced ? Category::device_ops : Category::wait) > 0.6);
}
