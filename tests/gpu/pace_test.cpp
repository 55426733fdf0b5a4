// Both paces against known answers, on the stand-in's simulated clock.
#include "stepbench/harness/compare/compare.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/latency/measure_latency.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/report/device_text.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/errors.hpp"
#include "tests/gpu/stand_in_gpu.hpp"

using namespace stepbench;
using namespace stepbench::testing;

namespace {

constexpr const char* latencies = "latency_us=4,wake_us=6";

bool all_exactly(const Result& result, Ns expected_ns) {
  return exactly(result.stats.min_ns, expected_ns) && exactly(result.stats.max_ns, expected_ns);
}

Result run_at(Pacing pacing, Ns host_ns, Ns kernel_ns) {
  RunOptions options = on_simulated_clock();
  options.gpu.pacing = pacing;
  return run(options, planted_step(host_ns, kernel_ns));
}

}  // namespace

TEST_CASE("at loop pace a step takes as long as the slower of host and device") {
  const auto [host_ns, kernel_ns] =
      GENERATE(std::pair{1 * ms, 3 * ms}, std::pair{3 * ms, 1 * ms}, std::pair{2 * ms, 2 * ms});
  const StandInGpu gpu{latencies};
  const Result result = run(on_simulated_clock(), planted_step(host_ns, kernel_ns));
  CHECK(result.pace->pacing == "loop");
  CHECK(result.pace->boundaries == "events");
  CHECK(result.stats.n == 40);
  CHECK(all_exactly(result, std::max(host_ns, kernel_ns)));
  CHECK(pace_text(result) == "at loop pace");
}

TEST_CASE("at step pace a step takes as long as host, device and the wait together") {
  const StandInGpu gpu{latencies};
  const Result result = run_at(Pacing::step, 1 * ms, 3 * ms);
  CHECK(all_exactly(result, 4 * ms + 10 * us));
  CHECK(pace_text(result) == "at step pace");
}

TEST_CASE("a short step's period holds neither events nor waits") {
  const auto [host_ns, kernel_ns] = GENERATE(std::pair{5 * us, 3 * us}, std::pair{5 * us, 20 * us});
  const StandInGpu gpu{latencies};
  const Result result = run(on_simulated_clock(), planted_step(host_ns, kernel_ns));
  CHECK(result.pace->in_blocks());
  CHECK(result.stats.n == 40);
  CHECK(all_exactly(result, std::max(host_ns, kernel_ns)));
  CHECK(!result.stats.p90_ns);
  CHECK(!result.stats.median_ci_ns);  // four blocks
}

TEST_CASE("without events, blocks of steps give the same period") {
  const auto [host_ns, kernel_ns] = GENERATE(std::pair{1 * ms, 3 * ms}, std::pair{3 * ms, 2 * ms});
  const bool old_driver = GENERATE(true, false);
  const StandInGpu gpu{old_driver ? "driver=12040,wake_us=6" : latencies};
  std::function<void()> own_wait;
  if (!old_driver) own_wait = [] { stand_in::drain_device(0); };
  CallableWorkload workload{planted_step(host_ns, kernel_ns), own_wait};
  const Result result = run(on_simulated_clock({.warmup = 6, .iters = 65}), workload);
  CHECK(result.pace->in_blocks());
  CHECK(result.stats.n == 65);
  CHECK(all_exactly(result, std::max(host_ns, kernel_ns)));
  CHECK(result.stats.median_ci_ns);
}

TEST_CASE("a queue hides the host's stalls, but only as far as it is deep") {
  const auto mean_with = [](const char* faults) {
    const StandInGpu gpu{faults};
    int calls = 0;
    const auto step = [&] { planted_step(++calls % 10 == 0 ? 11 * ms : 100 * us, 2 * ms)(); };
    return run(on_simulated_clock({.warmup = 20, .iters = 100}), step).stats.mean_ns;
  };
  CHECK(exactly(mean_with(""), 2 * ms));
  // Two kernels are queued when the stall begins, so the device idles for 7 ms in every 10 steps.
  CHECK(exactly(mean_with("queue=2"), 2700 * us));
}

TEST_CASE("the streams of a step run side by side, and the slowest sets its period") {
  const StandInGpu gpu;
  const std::uint32_t side = stand_in::new_stream(0);
  const bool named = GENERATE(true, false);
  const Result result = run(on_simulated_clock(), [&] {
    planted_step(100 * us, 3 * ms)();
    planted_step(0, 4 * ms, side)();
    if (!named) return;
    use_stream(nullptr);
    use_stream(stand_in::handle_of(side));
  });
  CHECK(all_exactly(result, 4 * ms));
  CHECK(result.gpu->waited_for == (named ? "named" : "device"));
  CHECK(exactly(result.device_time->stats.median_ns, 4 * ms));
}

TEST_CASE("a step that names only some of its streams is still timed whole") {
  const StandInGpu gpu;
  const std::uint32_t side = stand_in::new_stream(0);
  const Ns unnamed_ns = GENERATE(4 * ms, 20 * us);
  RunOptions options = on_simulated_clock();
  options.gpu.pacing = GENERATE(Pacing::loop, Pacing::step);
  const Result result = run(options, [&] {
    use_stream(nullptr);
    planted_step(0, 2 * us)();
    planted_step(0, unnamed_ns, side)();
  });
  CHECK(all_exactly(result, unnamed_ns));
  CHECK(exactly(result.device_time->stats.median_ns, unnamed_ns));
}

TEST_CASE("a workload that resets before each step is timed at step pace, and says why") {
  struct Resetting final : Workload {
    void reset() override { planted_step(0, 5 * ms)(); }
    void step() override { planted_step(1 * ms, 2 * ms)(); }
  } workload;
  const StandInGpu gpu;
  const Result result = run(on_simulated_clock(), workload);
  CHECK(all_exactly(result, 3 * ms));
  CHECK_THAT(result.pace->reason, MENTIONS("resets"));
}

TEST_CASE("a fault on the device ends the run with its cause, and keeps the samples") {
  const StandInGpu gpu{"crash_at=26"};
  RunOptions options = on_simulated_clock();
  options.gpu.pacing = GENERATE(Pacing::loop, Pacing::step);
  const Result result = run(options, planted_step(3 * ms, 1 * ms));
  CHECK(result.stop_reason == "error");
  CHECK_THAT(result.error, MENTIONS("illegal memory access"));
  CHECK(result.stats.n >= 18);
  CHECK(result.stats.n <= 19);
  CHECK(all_exactly(result, options.gpu.pacing == Pacing::loop ? 3 * ms : 4 * ms));
}

TEST_CASE("a step that throws loses none of the steps that were queued before it") {
  const StandInGpu gpu;
  int calls = 0;
  const Result result = run(on_simulated_clock(), [&] {
    if (++calls == 27) throw Error("planted");
    planted_step(100 * us, 2 * ms)();
  });
  CHECK(result.stats.n == 20);
  CHECK(all_exactly(result, 2 * ms));
}

TEST_CASE("a comparison sees that host work which the device hides costs nothing") {
  const auto ratio_at = [](std::optional<Pacing> pacing) {
    const StandInGpu gpu;
    CompareOptions options{.budget = std::chrono::seconds{3}, .run = on_simulated_clock({})};
    options.clock = stand_in::clock;
    options.run.gpu.pacing = pacing;
    return compare(options, planted_step(1 * ms, 3 * ms), planted_step(2 * ms, 3 * ms))
        .comparisons.at(0)
        .ratio;
  };
  CHECK(std::abs(ratio_at(std::nullopt) - 1) < 1e-5);
  CHECK(std::abs(ratio_at(Pacing::step) - 1.25) < 1e-5);
}

TEST_CASE("results of unlike paces get no ratio") {
  const StandInGpu gpu;
  Result old = run_at(Pacing::step, 1 * ms, 3 * ms);
  if (GENERATE(true, false)) old.pace.reset();  // as in release 0.1
  Measurement both = new_measurement("compare", "");
  both.parts = SavedSides{{old}, {run_at(Pacing::loop, 1 * ms, 3 * ms)}};
  const Comparison comparison = finish(std::move(both)).comparisons.at(0);
  CHECK(comparison.verdict == "inconclusive");
  CHECK(std::isnan(comparison.ratio));
  CHECK_THAT(comparison.obstacle, MENTIONS("loop pace cannot be compared with step pace"));
}

TEST_CASE("a latency is always that of one call, with the device's time beside it") {
  const StandInGpu gpu;
  LatencyOptions options{.run = on_simulated_clock()};
  const auto make = [] {
    return std::make_unique<CallableWorkload<std::function<void()>>>(planted_step(1 * ms, 3 * ms));
  };
  const Result result = measure_latency(options, make);
  CHECK(all_exactly(result, 4 * ms));
  CHECK(exactly(result.device_time->stats.median_ns, 3 * ms));
  options.run.gpu.pacing = Pacing::loop;
  CHECK_THROWS_AS(measure_latency(options, make), InputError);
}
