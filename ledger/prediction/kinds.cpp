#include "stepbench/ledger/prediction/kinds.hpp"

#include <boost/container_hash/hash.hpp>
#include <numeric>
#include "stepbench/trace/families.hpp"

namespace stepbench::prediction {

using attribution::no_event;

std::size_t KindFinder::HashOfKind::operator()(const Kind& kind) const {
  return boost::hash_value(
      std::tie(kind.context, kind.layer, kind.launched, kind.cause, kind.lines, kind.row));
}

KindFinder::KindFinder(attribution::Places& places, const replay::Graph& graph, Program& program)
    : places_{places},
      finder_{places},
      graph_{graph},
      trace_{places.trace()},
      program_{program},
      contexts_(trace_.events.size()),
      causes_(trace_.events.size()),
      outermost_(trace_.events.size()),
      launched_(trace_.events.size(), none),
      shared_names_(trace_.names.size(), none),
      layer_paths_(places.layers().size(), none) {
  const TrackId stepping = trace_.steps.front().track;
  nest_thread(stepping);
  for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
    if (id != stepping && trace_.tracks[id].role != TrackRole::device) nest_thread(id);
  }
  for (EventIndex index = 0; index < trace_.events.size(); ++index) {
    const Event& work = trace_.events[index];
    if (trace_.tracks[work.track].role != TrackRole::device) continue;
    const TraceIndex::Call* call = places.index().launch_of(work);
    contexts_[index] = context_below(call == nullptr ? 0 : contexts_[call->event], work.name);
    if (call == nullptr) continue;
    causes_[index] = causes_[call->event];
    // A call that queues several pieces of work, as for a graph, stays if one of them goes.
    NameId& launched = launched_[call->event];
    launched = launched == none ? shared_name(work.name) : program_.contexts.front().name;
  }
}

// What a worker does while the step's thread waits for it lies within that wait.
void KindFinder::nest_thread(TrackId track) {
  const TrackId stepping = trace_.steps.front().track;
  std::vector<EventIndex> open;
  for (const EventIndex index : places_.index().events_on(track)) {
    const Event& event = trace_.events[index];
    if (event.kind == EventKind::off_cpu) continue;
    while (!open.empty() && trace_.events[open.back()].end_ns <= event.start_ns) open.pop_back();
    EventIndex around = open.empty() ? no_event : open.back();
    const auto is_op = [&](EventIndex other) {
      return trace_.events[other].category < Category::python;
    };
    outermost_[index] =
        around != no_event && is_op(outermost_[around]) ? outermost_[around] : index;
    if (around == no_event && track != stepping) {
      const replay::Node* node =
          graph_.node_until(stepping, std::midpoint(event.start_ns, event.end_ns));
      if (node != nullptr && node->ready_ns >= event.end_ns)
        around = places_.timeline(stepping).at(std::midpoint(node->start_ns, node->ready_ns)).event;
    }
    contexts_[index] = context_below(around == no_event ? 0 : contexts_[around], event.name);
    causes_[index] = around == no_event ? nullptr : causes_[around];
    if (causes_[index] == nullptr &&
        places_.meaning(event).phase == attribution::StepPhase::backward)
      causes_[index] = places_.landmarks().cause_of(event);
    open.push_back(index);
  }
}

NameId KindFinder::shared_name(NameId name) {
  if (shared_names_[name] == none) shared_names_[name] = program_.names.intern(trace_.names[name]);
  return shared_names_[name];
}

ContextId KindFinder::context_below(ContextId parent, NameId name) {
  const auto [entry, added] =
      context_ids_.try_emplace(std::uint64_t{parent} << 32U | name, program_.contexts.size());
  if (added) program_.contexts.push_back({parent, shared_name(name)});
  return entry->second;
}

std::uint32_t KindFinder::lines_of(const attribution::ShareKey& key) {
  if (places_.lines().size() == 1) return none;
  const auto [entry, added] =
      line_sets_.try_emplace({key.place, key.spot, key.on_device}, program_.line_sets.size());
  if (added) {
    std::vector<LineShare>& shares = program_.line_sets.emplace_back();
    for (const auto& [id, share] : finder_.lines_of(key)) {
      const SourceLine& line = places_.lines()[id];
      if (id != attribution::no_line)
        shares.push_back({program_.names.intern(line.file), line.line, share});
    }
  }
  return entry->second;
}

KindId KindFinder::id_of(const Kind& kind) {
  const auto [entry, added] = kind_ids_.try_emplace(kind, program_.kinds.size());
  if (added) program_.kinds.push_back(kind);
  return entry->second;
}

Kind KindFinder::kind_at(EventIndex event, Ns host_ns, bool on_device) {
  const attribution::PlaceId place = places_.place_of(event);
  const attribution::LayerId layer = places_[place].layer;
  if (layer != attribution::no_layer && layer_paths_[layer] == none)
    layer_paths_[layer] = program_.names.intern(places_.layers()[layer].path);
  Kind kind{.layer = layer_paths_[layer],
            .phase = places_.phase_at(place, host_ns),
            .on_device = on_device};
  if (places_[place].stage != attribution::no_name) kind.stage = shared_name(places_[place].stage);
  const std::uint32_t spot =
      trace_.samples ? places_.timeline(trace_.steps.front().track).at(host_ns).spot : 0;
  kind.lines =
      lines_of({.place = place, .phase = kind.phase, .on_device = on_device, .spot = spot});
  if (event == no_event) return kind;
  kind.context = contexts_[event];
  kind.launched = launched_[event];
  kind.family = places_.meaning(trace_.events[event]).family;
  const Link* cause = causes_[event];
  if (cause == nullptr) return kind;
  // A gradient of a gradient gets no cause, so that causes never form a chain.
  if (const auto [entry, added] = cause_kinds_.try_emplace(cause, none); added) {
    const EventIndex forward = places_.timeline(cause->from_track).at(cause->from_ns).event;
    if (forward == no_event || causes_[forward] == nullptr) {
      const Kind of_forward = kind_at(forward, cause->from_ns, false);
      cause_kinds_[cause] = id_of(of_forward);
    }
  }
  kind.cause = cause_kinds_[cause];
  return kind;
}

KindId KindFinder::of_host(const replay::Node& node, const attribution::Timeline::Stretch& stretch,
                           Ns time) {
  Kind kind = kind_at(stretch.event, time, false);
  kind.row = graph_.category_of(node);
  kind.preempted = node.state == replay::CpuState::preempted;
  kind.blocked = node.state == replay::CpuState::blocked || kind.row == Category::wait;
  if (kind.row == Category::unattributed && (kind.blocked || kind.preempted))
    kind.row = kind.blocked ? Category::wait : Category::preempted;
  if (kind.row == Category::input) kind.phase = attribution::StepPhase::input;
  if (kind.is_input()) kind.row = Category::input;
  return id_of(kind);
}

KindId KindFinder::of_device(EventIndex work) {
  const Event& event = trace_.events[work];
  Kind kind = kind_at(work, places_.host_time(event), true);
  kind.row = event.category;
  if (const auto [entry, added] = program_.kernels.try_emplace(shared_name(event.name)); added)
    entry->second = event.kind == EventKind::kernel ? short_kernel_name(trace_.names[event.name])
                                                    : trace_.names[event.name];
  if (event.kind != EventKind::kernel) kind.family = Family::copy;
  if (event.category == Category::collective) kind.family = Family::collective;
  return id_of(kind);
}

}  // namespace stepbench::prediction
