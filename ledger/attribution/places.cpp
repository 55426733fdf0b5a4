#include "stepbench/ledger/attribution/places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include <numeric>
#include "stepbench/ledger/partition.hpp"
#include "stepbench/trace/conventions.hpp"
#include "stepbench/trace/user_code.hpp"

namespace stepbench::attribution {

using Kind = Meaning::Kind;

Places::Places(const TraceIndex& index, std::span<const Step> steps, bool own)
    : index_{index},
      steps_{steps},
      meanings_{meanings_of(index.trace(), own)},
      landmarks_{index.trace(), meanings_},
      of_events_(index.trace().events.size()) {
  const std::vector<Track>& tracks = trace().tracks;
  std::vector<bool> runs_steps(tracks.size());
  for (const Step& step : steps) runs_steps[step.track] = true;
  for (TrackId id = 0; id < tracks.size(); ++id) {
    const bool counts = runs_steps[id] || tracks[id].role != TrackRole::background;
    std::vector<Ns> cuts = landmarks_.tokens_on(id);
    for (const Step& step : runs_steps[id] ? steps : std::span<const Step>{}) {
      if (step.track == id) cuts.push_back(step.start_ns);
    }
    std::ranges::sort(cuts);
    off_cpu_.push_back(runs_steps[id] ? off_cpu_of(trace(), events_on(id)) : Segments{});
    timelines_.emplace_back(trace(), events_on(id).first(counts ? events_on(id).size() : 0), cuts);
  }
  // A worker's events start from the place of the step's thread, and a stream's from their launch.
  for (TrackId id = 0; id < tracks.size(); ++id) {
    if (!runs_steps[id]) continue;
    place_thread(id);
    name_spots(id);
  }
  for (TrackId id = 0; id < tracks.size(); ++id) {
    if (!runs_steps[id] && tracks[id].role == TrackRole::worker) place_thread(id);
  }
  for (TrackId id = 0; id < tracks.size(); ++id) {
    if (tracks[id].role == TrackRole::device) place_stream(id);
  }
}

std::span<const EventIndex> Places::events_on(TrackId track) const {
  const std::span<const EventIndex> all = index_.events_on(track);
  if (trace().tracks[track].role == TrackRole::device) return all;
  const auto start_of = [&](EventIndex event) { return trace().events[event].start_ns; };
  return {all.begin(), std::ranges::upper_bound(all, steps_.back().end_ns, {}, start_of)};
}

// A span on a worker is part of the step's own span if that waits for it, or ends with it as a
// parallel loop does. Otherwise it is work of its own, which only happens to start there.
bool Places::runs_beside(const Event& span, const Event& own) const {
  if (meaning(span).kind != Kind::span || meaning(own).kind != Kind::span ||
      own.category != Category::host_ops)
    return false;
  const Ns slack_ns = (own.end_ns - own.start_ns) / 5;
  if (std::abs(span.end_ns - own.end_ns) <= slack_ns && span.end_ns <= own.end_ns + 20'000)
    return false;
  if (span.end_ns > own.end_ns) return true;
  const Ns middle_ns = std::midpoint(span.start_ns, span.end_ns);
  return trace().observed[Category::preempted] &&
         clip(off_cpu_[own.track], middle_ns, middle_ns + 1).empty();
}

void Places::place_thread(TrackId track) {
  std::vector<EventIndex> open;
  for (const EventIndex index : events_on(track)) {
    const Event& event = trace().events[index];
    if (event.kind == EventKind::off_cpu) continue;
    while (!open.empty() && trace().events[open.back()].end_ns <= event.start_ns) open.pop_back();
    PlaceId around = open.empty() ? 0 : of_events_[open.back()];
    if (const Step* step = around == 0 ? step_at(steps_, event.start_ns) : nullptr;
        step != nullptr && trace().tracks[track].role == TrackRole::worker &&
        step->track != track) {
      const EventIndex stepping = timelines_[step->track].at(event.start_ns).event;
      if (stepping != no_event && !runs_beside(event, trace().events[stepping]))
        around = place_of(stepping);
    }
    const Place place = enter(places_[around], event);
    of_events_[index] = place == places_[around] ? around : id_of(place);
    open.push_back(index);
  }
}

void Places::place_stream(TrackId track) {
  for (const EventIndex index : events_on(track)) {
    const Event& work = trace().events[index];
    const TraceIndex::Call* call = index_.launch_of(work);
    Place place = places_[call == nullptr ? 0 : of_events_[call->event]];
    enter_scopes(place, work);
    of_events_[index] = id_of(place);
  }
}

// A spot is one outermost op, or the gap after one, counted from where the place last changed.
void Places::name_spots(TrackId track) {
  PlaceId place = 0;
  PlaceId before = 0;
  std::size_t position = 0;
  Ns op_end_ns = std::numeric_limits<Ns>::min();
  std::uint32_t spot = 0;
  for (Timeline::Stretch& stretch : timelines_[track].stretches()) {
    if (stretch.start_ns < op_end_ns) {
      stretch.spot = spot;
      continue;
    }
    const Step* step = step_at(steps_, stretch.start_ns);
    if (step != nullptr && step->start_ns == stretch.start_ns) position = place = before = 0;
    if (place_of(stretch.event) != place) {
      before = std::exchange(place, place_of(stretch.event));
      position = 0;
    }
    const Event* event = stretch.event == no_event ? nullptr : &trace().events[stretch.event];
    const bool op = event != nullptr && event->category > Category::input &&
                    event->category < Category::python && meaning(*event).kind == Kind::plain;
    if (op) op_end_ns = event->end_ns;
    const std::tuple key{place, before, position++, event == nullptr ? no_name : event->name};
    stretch.spot = spot = static_cast<std::uint32_t>(boost::hash_value(key));
  }
}

Place Places::enter(Place place, const Event& event) {
  if (conventions::is_profilers_own(trace(), event)) return {};
  const Meaning& is = meaning(event);
  enter_line(place, event);
  if (event.category == Category::group && (is.kind == Kind::plain || is.kind == Kind::span))
    enter_group(place, event.name);
  if (event.category == Category::input || place.phase == StepPhase::input) {
    place.layer = no_layer;
    place.phase = StepPhase::input;
    if (is.stage) place.stage = event.name;
    return place;
  }
  if (place.phase == StepPhase::optimizer && landmarks_.in_closure(event.start_ns))
    place.phase = StepPhase::rest;
  if (is.phase == StepPhase::backward) {
    enter_backward(place, event);
  } else if (is.phase && place.phase != StepPhase::backward) {
    place.phase = *is.phase;
  } else if (is.kind != Kind::plain) {
    enter_layer(place, event);
  }
  enter_scopes(place, event);
  enter_op(place, event);
  return place;
}

// Requests that overlap by the thousand look like groups that nest as deep.
void Places::enter_group(Place& place, NameId name) {
  constexpr int deepest = 64;
  int depth = 0;
  for (std::uint32_t id = place.groups; id != 0; id = groups_[id].first) {
    if (groups_[id].second == name || ++depth == deepest) return;
  }
  const auto [entry, added] = group_ids_.try_emplace({place.groups, name}, groups_.size());
  if (added) groups_.push_back(entry->first);
  place.groups = entry->second;
}

void Places::enter_backward(Place& place, const Event& event) {
  if (const Link* cause = landmarks_.cause_of(event)) {
    const EventIndex forward = timelines_[cause->from_track].at(cause->from_ns).event;
    place.layer = last_backward_layer_ = places_[place_of(forward)].layer;
  } else if (trace().names[event.name].ends_with("AccumulateGrad")) {
    // It has no forward op, and runs right after the op that made the gradient.
    place.layer = last_backward_layer_;
  }
  place.phase = StepPhase::backward;
}

void Places::enter_layer(Place& place, const Event& event) {
  const Meaning& is = meaning(event);
  const bool of_framework =
      is.kind == Kind::layer || is.kind == Kind::module || is.kind == Kind::region;
  const bool spans_serve = !landmarks_.has_layer_calls() && !landmarks_.has_scopes();
  if (!of_framework && !(is.kind == Kind::span && spans_serve)) return;
  if (layers_[place.layer].compiled()) return;
  if (is.type.ends_with("Loss") && place.phase != StepPhase::backward) {
    place.phase = StepPhase::loss;
    return;
  }
  if (of_framework && place.phase == StepPhase::rest) place.phase = StepPhase::forward;
  const auto [entry, added] = named_layers_.try_emplace({place.layer, event.name});
  if (added) {
    std::string name = trace().names[event.name];
    if (is.kind == Kind::module) {
      name = fmt::format("{}_{}", is.type, modules_of_type_[{place.layer, is.type}]++);
    } else if (is.kind == Kind::span) {
      std::ranges::replace(name, '/', '.');
    }
    entry->second = is.kind != Kind::layer     ? layers_.below(place.layer, name)
                    : is.path.starts_with('.') ? layers_.below(place.layer, is.path.substr(1))
                                               : layers_.at(is.path);
    layers_[entry->second].type = is.kind == Kind::region ? "compiled region"
                                  : is.kind == Kind::span ? "span"
                                                          : is.type;
  }
  place.layer = entry->second;
  if (place.phase != StepPhase::backward || is.kind == Kind::span) count_call(place.layer, event);
}

void Places::count_call(LayerId layer, const Event& event) {
  LayerNode& node = layers_[layer];
  if (step_at(steps_, event.start_ns) != nullptr) ++node.calls;
  const OpDetail* detail = trace().detail_of(event);
  if (detail == nullptr || !node.shapes.empty()) return;
  node.shapes = trace().names[detail->shapes];
  if (detail->scope) node.holds = trace().names[*detail->scope];
}

void Places::enter_scopes(Place& place, const Event& event) {
  if (!landmarks_.has_scopes() || event.category == Category::group ||
      place.phase == StepPhase::input)
    return;
  const OpDetail* detail = trace().detail_of(event);
  const bool in_detail = detail != nullptr && detail->scope;
  if (!in_detail && !meaning(event).scoped) return;
  const auto [entry, added] = scopes_.try_emplace(in_detail ? *detail->scope : event.name);
  auto& [layer, phase] = entry->second;
  if (added) {
    const ScopePath path = read_scope_path(trace().names[entry->first]);
    layer = path.layer.empty() ? no_layer : layers_.at(path.layer);
    phase = path.phase;
  }
  // XLA's workers run an op some time after its call, when the host may be in another layer.
  const bool runs_later = in_detail && trace().tracks[event.track].role == TrackRole::worker;
  if (layer != no_layer || runs_later) place.layer = layer;
  if (phase != StepPhase::rest) place.phase = phase;
}

// An op outside any layer or named phase.
void Places::enter_op(Place& place, const Event& event) {
  const Meaning& is = meaning(event);
  if (place.phase != StepPhase::rest || is.kind != Kind::plain ||
      event.category > Category::transfer)
    return;
  if (landmarks_.has_backward(event)) {
    place.phase =
        landmarks_.after_last_layer(event.start_ns) ? StepPhase::loss : StepPhase::forward;
  } else if (multiplies_matrices(is.family) && !landmarks_.has_layer_calls() &&
             trace().names[event.name].starts_with("aten::")) {
    place.phase = StepPhase::forward;
  }
}

void Places::enter_line(Place& place, const Event& event) {
  if (meaning(event).kind == Kind::frame) {
    const Frame frame = kineto_frame(trace().names[event.name]);
    if (!is_known_library(frame.file)) place.line = line_of(frame);
  }
  const OpDetail* detail = trace().detail_of(event);
  if (detail == nullptr || detail->stack == empty_stack) return;
  const auto [entry, added] = stack_lines_.try_emplace(detail->stack, no_line);
  for (const FrameId id :
       added ? trace().stacks.frames_of(detail->stack) : std::vector<FrameId>{}) {
    const Frame frame = trace().stacks.frame(id);
    if (meaning(event).kind != Kind::sync && is_known_library(frame.file)) continue;
    entry->second = line_of(frame);
    break;
  }
  if (entry->second != no_line) place.line = entry->second;
}

LineId Places::line_of(const Frame& frame) {
  const auto [entry, added] =
      line_ids_.try_emplace({frame.file, frame.line, frame.name}, lines_.size());
  if (added) lines_.push_back({std::string{frame.file}, frame.line, std::string{frame.name}});
  return entry->second;
}

PlaceId Places::id_of(const Place& place) {
  const auto [entry, added] = place_ids_.try_emplace(place, places_.size());
  if (added) places_.push_back(place);
  return entry->second;
}

StepPhase Places::phase_at(PlaceId id, Ns time) const {
  StepPhase phase = places_[id].phase;
  if (phase == StepPhase::optimizer && landmarks_.in_closure(time)) phase = StepPhase::rest;
  if (phase != StepPhase::forward && phase != StepPhase::rest) return phase;
  const Step* step = step_at(steps_, time);
  return step == nullptr ? phase : landmarks_.token_phase(*step, time).value_or(phase);
}

Ns Places::host_time(const Event& event) const {
  const TraceIndex::Call* call = index_.launch_of(event);
  return call == nullptr ? event.start_ns : trace().events[call->event].start_ns;
}

std::vector<NameId> Places::groups_of(const Place& place) const {
  std::vector<NameId> names;
  for (std::uint32_t id = place.groups; id != 0; id = groups_[id].first)
    names.push_back(groups_[id].second);
  return names;
}

}  // namespace stepbench::attribution
