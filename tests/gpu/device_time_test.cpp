// The device's own time for a call, on the stand-in's simulated clock.
#include "stepbench/harness/compare/compare.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/support/errors.hpp"
#include "tests/gpu/stand_in_gpu.hpp"

using namespace stepbench;
using namespace stepbench::testing;

namespace {

void three_kernels() {
  for (int i = 0; i < 3; ++i) planted_step(0, 2 * us)();
}

}  // namespace

TEST_CASE("device time leaves out the launches, and says what the events themselves take") {
  const StandInGpu gpu{"launch_us=8,event_ns=500,wake_us=6"};
  const Result result = run(on_simulated_clock(), three_kernels);
  CHECK(exactly(result.stats.median_ns, 24 * us));
  CHECK(result.device_time->source == "events");
  CHECK(exactly(result.device_time->stats.max_ns, 6500));
  CHECK(exactly(*result.device_time->empty_ns, 500));
}

TEST_CASE("a cold L2 cache slows the kernel, and its flush is in no sample") {
  const StandInGpu gpu{"cold_us=3"};
  RunOptions options = on_simulated_clock();
  options.gpu.cold_l2 = true;
  const Result result = run(options, planted_step(0, 4 * us));
  CHECK(exactly(result.stats.max_ns, 7 * us));
  CHECK(exactly(result.device_time->stats.min_ns, 7 * us));
  CHECK(exactly(result.device_time->stats.max_ns, 7 * us));
  CHECK(text_of(result.settings, "cold_l2") == "true");
  CHECK(result.pace->pacing == "step");
  options.gpu.pacing = Pacing::loop;
  CHECK_THROWS_AS(run(options, planted_step(0, 4 * us)), InputError);
}

TEST_CASE("throttled calls are counted, and left out of the device time") {
  const StandInGpu gpu{"throttled=4,throttle_every_us=40000"};
  const Result result = run(on_simulated_clock({.warmup = 6, .iters = 100}), planted_step(0, ms));
  const DeviceTime& time = *result.device_time;
  CHECK(exactly(time.stats.max_ns, ms));
  CHECK(time.throttled_ns.size() >= 10);
  CHECK(exactly(stats::median(time.throttled_ns), 2 * ms));
  CHECK(time.samples_ns.size() + time.throttled_ns.size() == 100);
}

TEST_CASE("where every call was throttled, they all count") {
  const StandInGpu gpu{"throttled=4"};
  const Result result = run(on_simulated_clock(), planted_step(0, ms));
  CHECK(result.device_time->all_throttled());
  CHECK(exactly(result.device_time->stats.median_ns, 2 * ms));
}

TEST_CASE("a step that waits for a held stream goes on, and gets its device time from the trace") {
  const bool overflows = GENERATE(true, false);
  const StandInGpu gpu{"queue=2"};
  const Result result = run(few_steps(), [&] {
    overflows ? three_kernels() : planted_step(0, 6 * us)();
    if (!overflows) stand_in::drain_device(0);
  });
  CHECK(result.complete);
  CHECK(result.device_time->source == "trace");
  CHECK_THAT(result.device_time->no_events, MENTIONS("waits for the GPU itself"));
  CHECK(exactly(result.device_time->stats.median_ns, 6 * us));
}

TEST_CASE("without CUPTI, only a step that names its streams has a device time") {
  const StandInGpu gpu{"taken"};
  CHECK_THAT(run(on_simulated_clock(), three_kernels).device_time->no_events,
             MENTIONS("use_stream"));
  const Result named = run(on_simulated_clock(), [] {
    use_stream(nullptr);
    three_kernels();
  });
  CHECK(exactly(named.device_time->stats.median_ns, 6 * us));
}

TEST_CASE("one call tells two kernels apart that their launches hide") {
  const StandInGpu gpu{"launch_us=8,wake_us=6"};
  CompareOptions options{.budget = std::chrono::milliseconds{100}, .run = on_simulated_clock({})};
  options.clock = stand_in::clock;
  const Result result = compare(options, planted_step(0, 4 * us), planted_step(0, 3 * us));
  const Comparison& comparison = result.comparisons.at(0);
  CHECK(std::abs(comparison.ratio - 1) < 1e-5);
  REQUIRE(comparison.device);
  CHECK(std::abs(comparison.device->ratio - 0.75) < 1e-5);
  CHECK(comparison.device->verdict == "faster");
}

TEST_CASE("the device's peak memory is the most that a reading found") {
  const StandInGpu gpu;
  int calls = 0;
  const Result result = run(on_simulated_clock(), [&] {
    ++calls;
    stand_in::driver().used_bytes = calls > 15 && calls < 30 ? 900 : 100;
    planted_step(20 * ms, ms)();
  });
  CHECK(result.gpu->devices.at(0).peak_bytes == 900);
}
