// Other threads use the stand-in GPU too. Its clock is real here, so the bounds are wide: the other
// work is 20 times as long as the step's.
#include <thread>

#include "stepbench/harness/latency/measure_latency.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/result/step_shares.hpp"
#include "tests/gpu/stand_in_gpu.hpp"

using namespace stepbench;
using namespace stepbench::testing;

namespace {

// Keeps two kernels of 20 ms queued on a stream of its own.
std::jthread start_neighbour() {
  const std::uint32_t stream = stand_in::new_stream(0);
  planted_step(0, 20 * ms, stream)();
  return std::jthread{[stream](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const stand_in::Event earlier = stand_in::record_event(stream, false);
      planted_step(0, 20 * ms, stream)();
      stand_in::wait_for(earlier);
    }
    stand_in::drain_stream(stream);
  }};
}

}  // namespace

TEST_CASE("another thread's work on the device is in no step", "[threads]") {
  const bool named = GENERATE(true, false);
  const StandInGpu gpu;
  const std::jthread neighbour = start_neighbour();
  RunOptions options{.warmup = 5, .iters = 20, .trace = false};
  options.gpu.pacing = GENERATE(Pacing::loop, Pacing::step);
  const Result result = run(options, [&] {
    if (named) use_stream(nullptr);
    planted_step(0, ms)();
  });
  CHECK(result.gpu->shared);
  CHECK(result.gpu->waited_for == (named ? "named" : "seen"));
  CHECK(result.stats.mean_ns >= 0.9 * ms);
  CHECK(result.stats.median_ns < 10 * ms);
  CHECK(find_finding(result, "gpu_shared") == nullptr);
}

TEST_CASE("where the step's streams cannot be told from another thread's, a finding says so",
          "[threads]") {
  const StandInGpu gpu{"taken"};
  const std::jthread neighbour = start_neighbour();
  const Result result = run({.warmup = 2, .iters = 2, .trace = false}, planted_step(0, ms));
  CHECK(find_finding(result, "gpu_shared") != nullptr);
}

TEST_CASE("a query does not wait for a concurrent query's stream", "[threads]") {
  const bool named = GENERATE(true, false);
  const StandInGpu gpu;
  int workers = 0;
  const auto make = [&] {
    const Ns kernel_ns = workers++ == 0 ? ms : 20 * ms;
    return std::make_unique<CallableWorkload<std::function<void()>>>(
        [=, stream = stand_in::new_stream(0)] {
          if (named) use_stream(stand_in::handle_of(stream));
          planted_step(0, kernel_ns, stream)();
        });
  };
  const Result result = measure_latency(
      {.scenario = "offline", .concurrency = 2, .run = {.warmup = 3, .iters = 60, .trace = false}},
      make);
  CHECK(result.gpu->waited_for == (named ? "named" : "seen"));
  CHECK(result.stats.min_ns >= ms);
  CHECK(result.stats.median_ns < 10 * ms);
}
