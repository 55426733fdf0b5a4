#pragma once

#include <vector>

#include "stepbench/ledger/replay/graph.hpp"

namespace stepbench::replay {

/// Changes to a graph's work.
struct Edits {
  /// By node: the time to take off its work, which never falls below 0. Empty for no change.
  std::vector<Ns> saved_ns{};
};

/// When the nodes of an edited graph run. The graph must outlive it.
class Schedule {
 public:
  const Graph& graph() const { return *graph_; }

  Ns start_ns(NodeId id) const {
    return graph_->starts_track(id) ? graph_->start_ns : ends_[id - 1];
  }
  Ns ready_ns(NodeId id) const { return readies_[id]; }
  Ns end_ns(NodeId id) const { return ends_[id]; }

  /// The new time of an instant of the trace, within a node or on a track.
  Ns time_in(NodeId id, Ns time) const;
  Ns time_on(TrackId track, Ns time) const;

  /// The mean length of the graph's steps.
  double step_ns() const;

  /// The graph's trace, with its events and steps at their new times, and without its links.
  Trace trace() const;

 private:
  friend Schedule replay(const Graph& graph, const Edits& edits);

  const Graph* graph_ = nullptr;
  std::vector<Ns> readies_;
  std::vector<Ns> ends_;
};

/// Runs each node as early as the node before it and its edges allow. Without edits, that gives the
/// times of the trace again. It takes O(n log n) in the nodes.
Schedule replay(const Graph& graph, const Edits& edits = {});

}  // namespace stepbench::replay
