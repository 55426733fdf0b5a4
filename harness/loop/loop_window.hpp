#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <optional>
#include <string>

#include <vector>
#include "stepbench/harness/run_options.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// The times of a loop's whole steps, by index.
using LoopTimes = std::pmr::map<std::int64_t, double>;

/// Which of a loop's steps are timed, and in which phase each is. The window is the traced pass.
/// As many steps before it are the measured ones, or after it where there is no room before.
class LoopWindow {
 public:
  /// For a journal: the ends of the traced steps and of the measured ones, and whether it moved.
  using State = std::array<double, 5>;

  /// Throws InputError for a bad window. One that is too long for the trace cap is shortened.
  LoopWindow(StepWindow window, std::int64_t trace_cap_bytes);
  explicit LoopWindow(const State& state);
  State state() const;

  /// The most steps that the trace must hold at a time, with room for a few pauses in each.
  std::size_t steps_to_log() const;
  /// Makes that step the window's last, to save memory.
  void end_at(std::int64_t index);

  StepWindow traced() const { return traced_; }
  Phase phase_of(std::int64_t index) const;
  /// The loop's first steps are timed too, to judge the warm-up, and those that lead up to the
  /// measured ones, to see which costs recur.
  bool timed(std::int64_t index) const;
  /// The tracers start one step early, because they set themselves up in the first step they see.
  bool tracers_on(std::int64_t index) const {
    return traced_.first - 1 <= index && index <= traced_.last;
  }
  /// Where steps are timed in blocks. The single step before the measured ones shows what the ends
  /// of a block cost.
  bool ends_block(std::int64_t index) const {
    return index == measured_.first - 2 || index == measured_.first - 1 ||
           index == measured_.last || index == traced_.first - 1 || index == traced_.last;
  }
  bool closed_at(std::int64_t index) const {
    return index > std::max(traced_.last, measured_.last);
  }

  /// Call it where the tracers would start. If `times_ns` show that the loop is still warming up,
  /// or has a slow step that may recur, moves the window later and returns true. Else it lengthens
  /// the window to whole periods. It stays within `total_steps` and bounds of its own.
  bool wait_for_warmup(const LoopTimes& times_ns, double precision,
                       std::optional<std::int64_t> total_steps);

  /// Sorts the `times_ns` of a loop that ran `steps` steps into the measurement's warm-up, samples,
  /// traced pass and steps set apart. Where the loop ended before the usual measured steps, others
  /// take their place, and earlier ones are added to make whole periods. The trace's phases are
  /// corrected. Returns the steps that are the samples.
  std::vector<std::int64_t> add_times(const LoopTimes& times_ns, std::int64_t steps,
                                      Measurement& measurement) const;

 private:
  void place(StepWindow window);
  void cover_period(stats::Series times, std::optional<std::int64_t> total_steps);
  StepWindow sampled(std::int64_t steps) const;
  std::string note_on(StepWindow samples, std::int64_t steps) const;

  StepWindow traced_;
  StepWindow measured_;
  bool moved_ = false;
  bool shortened_ = false;
  std::optional<std::int64_t> awaited_;  // the slow step that the window waited to see again
};

}  // namespace stepbench
