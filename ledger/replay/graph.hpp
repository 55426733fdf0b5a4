#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stepbench/trace/trace_index.hpp"

// A trace as a graph of work and of what orders it. docs/replay.md has the rules.
namespace stepbench::replay {

using NodeId = std::uint32_t;

enum class CpuState : std::uint8_t { running, blocked, preempted };

/// A stretch of one thread or stream in which nothing changes. It first waits for its edges, and
/// then works.
struct Node {
  Ns start_ns = 0;
  Ns ready_ns = 0;  ///< when the last of its edges arrived; `start_ns` if it did not wait
  Ns end_ns = 0;
  TrackId track = 0;
  EventIndex event = TraceIndex::no_event;  ///< the innermost
  CpuState state = CpuState::running;

  Ns work_ns() const { return end_ns - ready_ns; }
};

/// The order on a thread or a stream needs no edge: it is the order of that track's nodes.
enum class EdgeKind : std::uint8_t {
  launch,       ///< from a call to the device work that it queued
  stream_wait,  ///< from device work to work on another stream
  sync,         ///< from device work to the host call that waited for it
  hand_over,    ///< from a producer to its consumer
  inferred,     ///< from the times alone, where the trace does not record the cause
};

/// The work of `to` cannot begin until `from` has reached the instant `from_ns`.
struct Edge {
  NodeId from = 0;
  NodeId to = 0;
  Ns from_ns = 0;  ///< after the start of `from`, and not after its end or that of `to`
  EdgeKind kind = EdgeKind::inferred;
};

struct Graph {
  const Trace* trace = nullptr;
  Ns start_ns = 0;
  /// Track by track, in order of time. Those of a track follow each other from `start_ns` on.
  std::vector<Node> nodes{};
  std::vector<NodeId> first_nodes{};         ///< by track, and one more for the end
  std::vector<Edge> edges{};                 ///< in order of `to`
  std::vector<std::uint32_t> first_edges{};  ///< by node, and one more: its first in `edges`

  std::span<const Node> nodes_on(TrackId track) const;
  NodeId id_of(const Node& node) const { return static_cast<NodeId>(&node - nodes.data()); }
  bool starts_track(NodeId id) const { return first_nodes[nodes[id].track] == id; }
  /// The first node of the track that ends at `time` or later; null outside its nodes.
  const Node* node_until(TrackId track, Ns time) const;
  std::span<const Edge> edges_into(NodeId id) const;
  /// `unattributed` where it is in no event, or only in a group.
  Category category_of(const Node& node) const;
};

/// The trace must have a step, and no event outside the time from its first step to its last: see
/// `cut_out`. It must outlive the graph.
Graph graph_of(const TraceIndex& index);

/// Part of `graph_of`: finds the edges between its nodes, and sets when each node was ready.
void add_edges(const TraceIndex& index, Graph& graph);

/// The part of `trace` from the first of `steps` to the last, with its events cut to that time.
Trace cut_out(const Trace& trace, std::span<const Step> steps);

}  // namespace stepbench::replay
