// A profiler in the user's own loop, on the stand-in's simulated clock.
#include "stepbench/harness/loop/loop_profiler.hpp"
#include "tests/gpu/stand_in_gpu.hpp"

using namespace stepbench;
using namespace stepbench::testing;

namespace {

LoopOptions simulated_loop() {
  const RunOptions run = on_simulated_clock();
  return {
      .window = {30, 49}, .trace_cap_bytes = small_cap_bytes, .gpu = run.gpu, .clock = run.clock};
}

}  // namespace

TEST_CASE("a loop's profiler gives the loop's period, and waits only where its window opens") {
  const auto [host_ns, kernel_ns] = GENERATE(std::pair{1 * ms, 3 * ms}, std::pair{3 * ms, 1 * ms});
  const StandInGpu gpu{"wake_us=6"};
  LoopProfiler profiler{simulated_loop()};
  std::vector<int> waited_after;
  profiler.resume();
  for (int step = 0; !profiler.window_closed(); ++step) {
    const std::int64_t waits = stand_in::waits();
    planted_step(host_ns, kernel_ns)();
    profiler.step();
    if (stand_in::waits() > waits) waited_after.push_back(step);
  }
  const Result result = profiler.finish();
  CHECK(waited_after == std::vector{28});
  CHECK(result.pace->boundaries == "events");
  CHECK(result.stats.n == 20);
  CHECK(exactly(result.stats.min_ns, 3 * ms));
  CHECK(exactly(result.stats.max_ns, 3 * ms));
}

TEST_CASE("work that a loop queues while its profiler is paused is in no step") {
  const StandInGpu gpu;
  LoopProfiler profiler{simulated_loop()};
  for (profiler.resume(); !profiler.window_closed(); profiler.step()) {
    planted_step(100 * us, 2 * ms)();
    profiler.pause();
    planted_step(100 * us, 5 * ms)();
    profiler.resume();
    planted_step(100 * us, 1 * ms)();
  }
  const Result result = profiler.finish();
  CHECK(exactly(result.stats.min_ns, 3 * ms));
  CHECK(exactly(result.stats.max_ns, 3 * ms));
}

TEST_CASE("a loop without events is timed as one block, also across a pause") {
  const StandInGpu gpu{"driver=12040"};
  const bool pauses = GENERATE(false, true);
  LoopProfiler profiler{simulated_loop()};
  profiler.resume();
  for (int step = 0; !profiler.window_closed(); ++step) {
    planted_step(1 * ms, 3 * ms)();
    profiler.step();
    if (!pauses || step != 18) continue;
    profiler.pause();
    stand_in::spend(500 * ms);
    profiler.resume();
  }
  const Result result = profiler.finish();
  CHECK(result.pace->in_blocks());
  CHECK(result.stats.n == 20);
  CHECK(exactly(result.stats.min_ns, 3 * ms));
  CHECK(exactly(result.stats.max_ns, 3 * ms));
}

TEST_CASE("at step pace a loop's profiler waits after each timed step") {
  const StandInGpu gpu;
  LoopOptions options = simulated_loop();
  options.gpu.pacing = Pacing::step;
  LoopProfiler profiler{options};
  for (profiler.resume(); !profiler.window_closed(); profiler.step())
    planted_step(1 * ms, 3 * ms)();
  CHECK(exactly(profiler.finish().stats.median_ns, 4 * ms));
}

TEST_CASE("a fault on the device leaves a loop's earlier steps, and no host time in their place") {
  const StandInGpu gpu{"crash_at=20"};
  LoopProfiler profiler{simulated_loop()};
  std::exception_ptr error;
  try {
    for (profiler.resume(); !profiler.window_closed(); profiler.step())
      planted_step(2 * ms, 3 * ms)();
  } catch (const Error&) {
    error = std::current_exception();
  }
  const Result result = profiler.finish(error);
  CHECK_THAT(result.error, MENTIONS("illegal memory access"));
  CHECK(result.stats.n >= 8);
  CHECK(exactly(result.stats.min_ns, 3 * ms));
}
