#pragma once

#include <map>
#include <unordered_map>

#include "stepbench/ledger/attribution/line_finder.hpp"
#include "stepbench/ledger/attribution/places.hpp"
#include "stepbench/ledger/prediction/program.hpp"
#include "stepbench/ledger/replay/graph.hpp"

namespace stepbench::prediction {

/// Gives the instants of one rank's window their kinds, and adds those to the program.
class KindFinder {
 public:
  /// The arguments must outlive it.
  KindFinder(attribution::Places& places, const replay::Graph& graph, Program& program);

  /// Of a host thread at `time`, within `stretch` of its timeline.
  KindId of_host(const replay::Node& node, const attribution::Timeline::Stretch& stretch, Ns time);
  KindId of_device(EventIndex work);

  /// The outermost op around a host event, or the event itself.
  const Event& outermost_op(EventIndex event) const { return trace_.events[outermost_[event]]; }

 private:
  struct HashOfKind {
    std::size_t operator()(const Kind& kind) const;
  };

  void nest_thread(TrackId track);
  ContextId context_below(ContextId parent, NameId name);
  NameId shared_name(NameId name);
  Kind kind_at(EventIndex event, Ns host_ns, bool on_device);
  std::uint32_t lines_of(const attribution::ShareKey& key);
  KindId id_of(const Kind& kind);

  const attribution::Places& places_;
  const attribution::LineFinder finder_;
  const replay::Graph& graph_;
  const Trace& trace_;
  Program& program_;

  // These four are by event.
  std::vector<ContextId> contexts_;
  std::vector<const Link*> causes_;
  std::vector<EventIndex> outermost_;
  std::vector<NameId> launched_;

  std::vector<NameId> shared_names_;
  std::vector<NameId> layer_paths_;
  std::unordered_map<std::uint64_t, ContextId> context_ids_;
  std::map<std::tuple<attribution::PlaceId, std::uint32_t, bool>, std::uint32_t> line_sets_;
  std::unordered_map<Kind, KindId, HashOfKind> kind_ids_;
  std::unordered_map<const Link*, KindId> cause_kinds_;
};

}  // namespace stepbench::prediction
