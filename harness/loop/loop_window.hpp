#pragma once

#include <cstdint>
#include <map>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Which of a loop's steps are timed, and in which phase each is. The window is the traced pass,
/// and as many steps before it are the measured ones.
class LoopWindow {
 public:
  /// Throws InputError for a bad window, or one too large for the trace cap.
  LoopWindow(StepWindow window, std::int64_t trace_cap_bytes);

  Phase phase_of(std::int64_t index) const;
  /// The loop's first steps are timed too, to judge the warm-up.
  bool timed(std::int64_t index) const {
    return index < calls_always_timed || index >= first_measured_;
  }
  /// The tracers start one step early, because they set themselves up in the first step they see.
  bool traced_from(std::int64_t index) const { return index + 1 >= window_.first; }
  bool closed_at(std::int64_t index) const { return index > window_.last; }

  /// Sorts the `times_ns` of a loop that ran `steps` steps, by index, into the measurement's
  /// warm-up, samples and traced pass. Where the loop left no room for the usual measured steps,
  /// others take their place, and the trace's phases are corrected.
  void add_times(const std::map<std::int64_t, double>& times_ns, std::int64_t steps,
                 Measurement& measurement) const;

 private:
  StepWindow window_;
  std::int64_t first_measured_;
};

}  // namespace stepbench
