#pragma once

#include <vector>

#include "stepbench/ledger/prediction/kinds.hpp"

namespace stepbench::prediction {

/// The threads of one rank's window as tasks, and the means to make them wait.
class HostTasks {
 public:
  /// Adds the lanes to the program's last rank. The arguments must outlive it.
  HostTasks(const attribution::Places& places, const replay::Graph& graph, KindFinder& kinds,
            Program& program);

  /// Whether the track has a lane.
  bool has(TrackId track) const { return lanes_[track] != none; }

  /// Whether the time lies in a step. What the harness does between steps is not replayed.
  bool in_step(Ns time) const { return step_at(trace_.steps, time) != nullptr; }

  /// The last step to start at or before `time`.
  std::uint32_t step_of(Ns time) const;

  /// The first task that ends at `time` or later, or else the last one.
  TaskId task_until(TrackId track, Ns time) const;

  /// A wait until a thread has come to where it was at `time`. It still lacks its `to`.
  Wait reaching(TrackId track, Ns time, WaitKind kind) const;

  /// Turns the time of a thread from `start_ns` to `released_ns` into a wait, which is no cost.
  /// Returns the task that has to wait.
  TaskId hold(TrackId track, Ns start_ns, Ns released_ns);

  /// Makes the threads wait for each other. Call it before the device's waits are added.
  void add_thread_waits();

 private:
  void add_lane(TrackId track, KindFinder& kinds, const std::vector<Ns>& tracer_ns);
  void credit_helpers();
  void wait_for_workers(Ns after_ns, Ns until_ns, TaskId waiting);

  const attribution::Places& places_;
  const replay::Graph& graph_;
  const Trace& trace_;
  Program& program_;
  std::vector<std::uint32_t> lanes_;  // by track
  std::vector<TrackId> workers_;
};

/// Whether the event is a rank's own part in a collective, and not a call that only starts one.
bool communicates(const Trace& trace, const Event& event);

}  // namespace stepbench::prediction
