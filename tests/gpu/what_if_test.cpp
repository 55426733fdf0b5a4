// Predictions from live runs on the stand-in GPU, whose costs are planted.

#include "stepbench/harness/analysis/whatif.hpp"
#include "stepbench/harness/run/run.hpp"
#include "tests/gpu/stand_in_gpu.hpp"

using namespace stepbench;
using namespace stepbench::testing;

namespace {

// The host works for 6 ms, and then the device for 10.
Result run_with(Pacing pacing, bool reads_result) {
  return run({.warmup = 3, .iters = 20, .traced_iters = 12, .gpu = {.pacing = pacing}}, [&] {
    planted_step(6 * ms, 10 * ms)();
    if (!reads_result) return;
    const stand_in::Call call{"cudaStreamSynchronize"};
    stand_in::drain_stream(stand_in::default_stream);
  });
}

double speedup_of(const Result& result, const std::string& change) {
  const Result answer = whatif(result, {.changes = {change}});
  REQUIRE(refusals_of(answer).empty());
  return answer.what_if.at(0).speedup;
}

}  // namespace

TEST_CASE("at loop pace, a step that reads its result gains the host's time from not doing so") {
  const StandInGpu gpu;
  const Result result = run_with(Pacing::loop, true);
  CHECK(speedup_of(result, "no_sync") == Approx(1.6).epsilon(0.08));
  CHECK(find_finding(result, "needless_sync") != nullptr);
}

TEST_CASE("at loop pace the host is hidden until the device is faster than it") {
  const StandInGpu gpu;
  const Result result = run_with(Pacing::loop, false);
  CHECK(speedup_of(result, "speed=host:2") == Approx(1).epsilon(0.02));
  CHECK(speedup_of(result, "speed=kernel:5") == Approx(10.0 / 6).epsilon(0.08));
  CHECK(find_finding(result, "needless_sync") == nullptr);
}

TEST_CASE("at step pace the harness's own wait stays, and is no finding") {
  const StandInGpu gpu;
  const Result result = run_with(Pacing::step, false);
  CHECK(speedup_of(result, "no_sync") == Approx(1).epsilon(0.02));
  CHECK(speedup_of(result, "speed=kernel:5") == Approx(2).epsilon(0.08));
  CHECK(find_finding(result, "needless_sync") == nullptr);
}
