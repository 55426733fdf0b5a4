#include "stepbench/tracers/cupti/cupti_tracer.hpp"

#include <algorithm>
#include <span>

#include "stepbench/tracers/cupti/contexts.hpp"
#include "stepbench/tracers/cupti/detach.hpp"
#include "stepbench/tracers/cupti/session.hpp"

namespace stepbench::cuda {
namespace {

void drop_steps_with_holes(const Capture& capture, Trace& trace) {
  if (!capture.holes_from_ns) return;
  std::erase_if(trace.steps,
                [&](const Step& step) { return step.end_ns > *capture.holes_from_ns; });
}

// If the ledger shows no device work, the device must really have been idle, and not merely
// untraced.
// `last_call_ns` is when our own last call to the driver began, if there was one.
std::optional<Obstacle> judge(const Capture& capture, const Trace& before, const Trace& after,
                              std::optional<Ns> last_call_ns) {
  const auto count = [&](const std::string& name) {
    const auto found = after.quality.find(name);
    return found == after.quality.end() ? 0 : found->second;
  };
  const bool lost_every_step =
      !before.steps.empty() &&
      (after.steps.empty() || after.steps.back().phase != before.steps.back().phase ||
       after.steps.back().start_ns < capture.start_ns);
  if (capture.holes_from_ns && lost_every_step) {
    return Obstacle{"CUPTI's buffers were full before one step had ended", "Raise --trace-cap."};
  }
  const auto added = std::span{after.events}.subspan(before.events.size());
  const auto is_last_call = [&](const Event& event) {
    return event.kind == EventKind::span && event.end_ns >= *last_call_ns;
  };
  if (last_call_ns && !added.empty() && !capture.holes_from_ns && count("lost_gpu_buffers") == 0 &&
      std::ranges::none_of(added, is_last_call)) {
    return Obstacle{"CUPTI's records end early, as when another profiler takes it over",
                    "Start no other profiler while stepbench measures."};
  }
  if (std::ranges::any_of(added,
                          [](const Event& event) { return event.kind != EventKind::span; })) {
    return std::nullopt;
  }
  if (count("off_clock_gpu_records") > 0) {
    return Obstacle{"CUPTI's times are not on our clock",
                    "Another profiler has used CUPTI in this process; measure in a fresh one."};
  }
  if (count("dropped_gpu_records") + count("lost_gpu_buffers") + count("damaged_gpu_buffers") +
          count("untimed_gpu_records") >
      0) {
    return Obstacle{"CUPTI lost the records of all device work, or their times",
                    "It needs free device memory for them: try a smaller batch."};
  }
  if (added.empty()) {
    return Obstacle{"CUPTI delivered no records",
                    "Switch off any other profiler in this process: it may have taken CUPTI's "
                    "buffers over. bench doctor tests CUPTI on its own."};
  }
  if (count("launches_without_kernel") == 0) return std::nullopt;
  return Obstacle{"CUPTI saw kernels launched, but none run",
                  "It may be older than the GPU. Name a newer one with --cupti FILE."};
}

}  // namespace

CuptiTracer::CuptiTracer(CuptiOptions options) : options_{std::move(options)} {}

CuptiTracer::~CuptiTracer() = default;

void CuptiTracer::start() {
  if (session_) return;
  obstacle_.reset();
  session_ = std::make_unique<Session>(load_cupti(options_.library), options_.cap_bytes);
  library_ = session_->api().library.path();
}

void CuptiTracer::stop(Trace& trace) {
  const std::unique_ptr<Session> session = std::move(session_);
  if (!session) return;
  const Contexts contexts;
  const auto last_call_ns = contexts.devices().empty() ? std::nullopt : std::optional{now_ns()};
  contexts.synchronize();  // flushing does not wait for the device
  const Capture capture = session->finish();
  detach_cupti(contexts, options_.library);
  if (!options_.save_capture.empty()) save_capture(capture, options_.save_capture);

  Trace joined = trace;
  add_to_trace(capture, joined);
  drop_steps_with_holes(capture, joined);
  obstacle_ = judge(capture, trace, joined, last_call_ns);
  if (obstacle_) {
    trace.quality = std::move(joined.quality);
  } else {
    trace = std::move(joined);
  }
}

}  // namespace stepbench::cuda
