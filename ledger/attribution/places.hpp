#pragma once

#include <compare>
#include <map>
#include <span>
#include <vector>

#include "stepbench/ledger/attribution/landmarks.hpp"
#include "stepbench/ledger/attribution/layer_tree.hpp"
#include "stepbench/ledger/attribution/scope_path.hpp"
#include "stepbench/ledger/attribution/timeline.hpp"
#include "stepbench/ledger/segments.hpp"
#include "stepbench/result/attribution.hpp"

namespace stepbench::attribution {

using PlaceId = std::uint32_t;
using LineId = std::uint32_t;
inline constexpr LineId no_line = 0;
inline constexpr NameId no_name = std::numeric_limits<NameId>::max();

/// Where in the user's program something happens.
struct Place {
  LayerId layer = no_layer;
  StepPhase phase = StepPhase::rest;
  LineId line = no_line;  ///< where an event gives it. Elsewhere the samples do
  NameId stage = no_name;
  std::uint32_t groups = 0;  ///< see `Places::groups_of`

  auto operator<=>(const Place&) const = default;
};

/// Finds the place of each event in some steps. Device work has the place of its launch, and a
/// backward op the layer of its forward op.
class Places {
 public:
  /// `own` says that the trace's light events are spans of ours. The arguments must outlive this.
  Places(const TraceIndex& index, std::span<const Step> steps, bool own);

  const TraceIndex& index() const { return index_; }
  const Trace& trace() const { return index_.trace(); }
  std::span<const Step> steps() const { return steps_; }
  const Meaning& meaning(const Event& event) const { return meanings_[event.name]; }
  const Landmarks& landmarks() const { return landmarks_; }
  const LayerTree& layers() const { return layers_; }
  const Timeline& timeline(TrackId track) const { return timelines_[track]; }
  /// Those up to the end of the last step.
  std::span<const EventIndex> events_on(TrackId track) const;

  /// Outside any event, it is the place with nothing set.
  PlaceId place_of(EventIndex event) const { return event == no_event ? 0 : of_events_[event]; }
  const Place& operator[](PlaceId id) const { return places_[id]; }
  /// The place's phase, given what the landmarks say about that time on the host.
  StepPhase phase_at(PlaceId id, Ns time) const;
  /// When the host ran the event, or launched it.
  Ns host_time(const Event& event) const;

  /// The names of the groups around a place, each once, up to the outermost 64.
  std::vector<NameId> groups_of(const Place& place) const;

  LineId line_of(const Frame& frame);
  /// By id, without their times.
  const std::vector<SourceLine>& lines() const { return lines_; }

 private:
  bool runs_beside(const Event& span, const Event& own) const;
  void place_thread(TrackId track);
  void place_stream(TrackId track);
  void name_spots(TrackId track);
  Place enter(Place place, const Event& event);
  void enter_group(Place& place, NameId name);
  void enter_layer(Place& place, const Event& event);
  void enter_scopes(Place& place, const Event& event);
  void enter_op(Place& place, const Event& event);
  void enter_backward(Place& place, const Event& event);
  void enter_line(Place& place, const Event& event);
  void count_call(LayerId layer, const Event& event);
  PlaceId id_of(const Place& place);

  const TraceIndex& index_;
  std::span<const Step> steps_;
  std::vector<Meaning> meanings_;
  Landmarks landmarks_;
  LayerTree layers_;
  std::vector<Timeline> timelines_;
  std::vector<Segments> off_cpu_;  // by track, for those that run steps
  std::vector<PlaceId> of_events_;
  std::vector<Place> places_{Place{}};
  std::map<Place, PlaceId> place_ids_{{Place{}, 0}};
  std::vector<std::pair<std::uint32_t, NameId>> groups_{{}};  // each with the groups around it
  std::map<std::pair<std::uint32_t, NameId>, std::uint32_t> group_ids_;
  std::vector<SourceLine> lines_{{}};
  std::map<std::tuple<std::string_view, std::int64_t, std::string_view>, LineId> line_ids_;
  std::map<StackId, LineId> stack_lines_;
  std::map<std::pair<LayerId, NameId>, LayerId> named_layers_;
  std::map<std::pair<LayerId, std::string_view>, int> modules_of_type_;
  std::map<NameId, std::pair<LayerId, StepPhase>> scopes_;
  LayerId last_backward_layer_ = no_layer;
};

}  // namespace stepbench::attribution
