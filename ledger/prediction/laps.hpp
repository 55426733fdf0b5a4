#pragma once

#include <vector>

#include "stepbench/ledger/prediction/program.hpp"

namespace stepbench::prediction {

/// What a change can alter about a task.
struct Timing {
  double work_ns = 0;
  float lead_ns = 0;
  std::uint8_t lifted = 0;  ///< the kinds of wait that it no longer has
};

using Timings = std::vector<Timing>;  ///< by task

/// The timings as they were recorded.
Timings recorded_timings(const Program& program);

/// The chain of work that sets the period. Times are those of one step.
struct Path {
  std::vector<double> kinds_ns{};
  double unexplained_ns = 0;  ///< in which device work was due, and did not start
};

/// A loop in its steady state.
struct Steady {
  double step_ns = 0;
  Path path{};  ///< empty unless asked for
};

/// Runs a program lap after lap. A lap takes time in proportion to its tasks and waits.
class Laps {
 public:
  /// The program must outlive it, and must not change.
  explicit Laps(const Program& program);

  /// By what share one lap, started as the recorded one was, is longer than that. Of several ranks,
  /// it is the worst.
  double error_of_one_lap() const;

  Steady steady(const Timings& timings, bool with_path = false) const;

 private:
  // Tasks that follow each other on a lane, of which only the first waits for others.
  struct Run {
    std::uint32_t lane;
    TaskId first;
    TaskId end;
  };

  void find_order();
  std::span<const Wait> waits_of(TaskId task) const {
    return std::span{waits_}.subspan(first_waits_[task],
                                     first_waits_[task + 1] - first_waits_[task]);
  }
  double over_at(const Wait& wait, const Timings& timings, std::size_t lap) const;
  void run(const Timings& timings, std::size_t laps, bool as_recorded) const;
  TaskId last_to_end(std::size_t lap) const;
  Path path_of(const Timings& timings, std::size_t lap, double length_ns) const;
  double& end_of(std::size_t lap, TaskId task) const {
    return ends_[lap * program_.tasks.size() + task];
  }

  const Program& program_;
  std::vector<Wait> waits_;  // in order of `to`
  std::vector<std::uint32_t> first_waits_;
  std::vector<std::uint32_t> lanes_;  // by task
  std::vector<Run> order_;
  std::size_t settling_laps_ = 1;
  mutable std::vector<double> ends_;  // of the last run, lap by lap
};

}  // namespace stepbench::prediction
