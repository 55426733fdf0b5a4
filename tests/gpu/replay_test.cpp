#include <cstdlib>

#include "stepbench/ledger/account.hpp"
#include "stepbench/tracers/cupti/cupti_tracer.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "tests/gpu/stand_in_gpu.hpp"

using namespace stepbench;
using cuda::abi::Kind;

namespace {

// Each event of a real trace, as the record that CUPTI would have written for it.
void replay(const Trace& imported, Ns shift) {
  for (const Event& event : imported.events) {
    const Track& track = imported.tracks[event.track];
    const bool on_device = track.role == TrackRole::device;
    if (!on_device && event.correlation == 0) continue;
    stand_in::report({.kind = !on_device                        ? Kind::runtime
                              : event.kind == EventKind::copy   ? Kind::memcpy
                              : event.kind == EventKind::memset ? Kind::memset
                                                                : Kind::concurrent_kernel,
                      .name = imported.names[event.name],
                      .start_ns = event.start_ns + shift,
                      .end_ns = event.end_ns + shift,
                      .correlation = event.correlation,
                      .thread = event.track + 1,
                      .device = static_cast<std::uint32_t>(track.device),
                      .stream = event.track,
                      .bytes = static_cast<std::uint64_t>(event.bytes)});
  }
}

Trace captured_live(const Trace& imported) {
  const Ns first = std::ranges::min(imported.events, {}, &Event::start_ns).start_ns;
  const Ns shift = now_ns() - first;
  Trace live;
  for (Step step : imported.steps) {
    step.start_ns += shift;
    step.end_ns += shift;
    step.track = live.thread_track(step.track + 1);
    live.steps.push_back(step);
  }
  cuda::CuptiTracer tracer{{.cap_bytes = 16 << 20}};
  tracer.start();
  replay(imported, shift);
  tracer.stop(live);
  return live;
}

Result accounted(const Trace& trace) {
  Result result;
  account(TraceIndex{trace}, trace.steps, result);
  return result;
}

}  // namespace

TEST_CASE("real GPU traces, replayed as CUPTI records, give the device time of their import",
          "[replay]") {
  const char* data = std::getenv("STEPBENCH_TEST_DATA");
  REQUIRE(data != nullptr);
  int replayed = 0;
  for (const auto& file :
       std::filesystem::directory_iterator{std::filesystem::path{data} / "traces/gpu"}) {
    if (!file.is_regular_file() || file.path().extension() == ".md" ||
        file.path().stem() == "expected")
      continue;
    INFO(file.path());
    const testing::StandInGpu gpu{"late"};
    const Trace trace = read_trace(file.path());
    const Result imported = accounted(trace);
    const Result live = accounted(captured_live(trace));
    REQUIRE(live.device);
    CHECK(live.quality.at("dropped_gpu_records") == 0);
    CHECK(live.device->busy_ns == imported.device->busy_ns);
    CHECK(live.device->kernels == imported.device->kernels);
    CHECK(live.device->copies == imported.device->copies);
    CHECK(live.device->memsets == imported.device->memsets);
    REQUIRE(live.steps.size() == imported.steps.size());
    for (std::size_t i = 0; i < live.steps.size(); ++i) {
      CHECK(live.steps[i].device_busy_ns == imported.steps[i].device_busy_ns);
      CHECK(live.steps[i].ledger_ns[Category::device_ops] ==
            imported.steps[i].ledger_ns[Category::device_ops]);
    }
    ++replayed;
  }
  CHECK(replayed > 0);
}
