#pragma once

#include <optional>
#include <vector>

#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/os/perf_ring.hpp"

namespace stepbench {

/// The instants at which the thread that made it left the CPU and came back, from the kernel's
/// context-switch records. They place blocked and preempted time exactly, where counters can only
/// bound it.
class SwitchLog {
 public:
  /// Keeps at most `capacity` intervals.
  explicit SwitchLog(std::size_t capacity);

  /// Takes in the switches since the last call, and keeps those within [start_ns, end_ns).
  void keep(Ns start_ns, Ns end_ns);

  /// While off, the kernel writes no records. They cost each switch a few microseconds.
  void set_watching(bool on);

  /// False where the kernel refuses perf events, or switches were lost while it was watching.
  bool whole() const { return !lost_; }

  /// Adds an `off_cpu` event on `track` for each interval.
  void add_to(Trace& trace, TrackId track) const;

 private:
  struct Absence {
    Ns start_ns;
    Ns end_ns;
    bool preempted;
  };

  std::optional<PerfRing> ring_;
  std::size_t capacity_;
  std::vector<Absence> absences_;
  Absence open_{};
  bool lost_ = false;
};

}  // namespace stepbench
