#include "stepbench/harness/timing/step_log.hpp"

#include <unistd.h>

namespace stepbench {
namespace {

// No page fault or context switch fits in a step this short, and the system calls that ask about
// them would slow the next one by half.
constexpr Ns uneventful_ns = 250;

}  // namespace

StepLog::StepLog(std::size_t capacity)
    : capacity_{capacity}, thread_id_{gettid()}, switches_{2 * capacity} {
  steps_.reserve(capacity);  // address space only, until it is written
}

void StepLog::begin() {
  switches_.keep(0, 0);  // empties the ring of what happened between steps
  if (counting_) counters_.lap();
}

void StepLog::end(Step step) {
  const bool uneventful = step.wall_ns() < uneventful_ns;
  if (uneventful) {
    step.os = OsUsage{.cpu_ns = step.wall_ns()};
  } else if (counting_) {
    step.os = counters_.lap();
  }
  counting_ = !uneventful;
  switches_.keep(step.start_ns, step.end_ns);
  steps_.push_back(step);
}

bool StepLog::move_to(Trace& trace, std::string track_name) {
  const TrackId track = trace.thread_track(thread_id_);
  trace.tracks[track].role = TrackRole::step;
  trace.tracks[track].name = std::move(track_name);
  for (Step& step : steps_) step.track = track;
  trace.steps.insert(trace.steps.end(), steps_.begin(), steps_.end());
  steps_ = {};
  if (switches_.whole()) switches_.add_to(trace, track);
  return switches_.whole();
}

}  // namespace stepbench
