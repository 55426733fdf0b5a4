#include "stepbench/ledger/attribution/op_counts.hpp"

#include <algorithm>
#include <tuple>

#include "stepbench/support/text.hpp"

namespace stepbench::attribution {
namespace {

// One call of an op that does work of its own.
struct Call {
  EventIndex event = no_event;
  std::optional<CountedWork> work{};
  bool holds_counted = false;
  bool holds_product = false;
  bool on_tensor_cores = false;
  Ns device_ns = 0;

  bool counted() const { return work && work->has_count(); }
};

class Counter {
 public:
  explicit Counter(const Places& places)
      : places_{places}, trace_{places.trace()}, call_of_(trace_.events.size()) {
    note_declared_work();
    for (const bool streams : {false, true}) {
      for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
        const TrackRole role = trace_.tracks[id].role;
        if (role == TrackRole::background || streams != (role == TrackRole::device)) continue;
        streams ? find_on_stream(id) : find_on_thread(id);
      }
    }
  }

  OpCounts totals() && {
    OpCounts counts{.of_layers = std::vector<LayerWork>(places_.layers().size())};
    std::vector<WorkId> ids(calls_.size());
    for (std::size_t i = 1; i < calls_.size(); ++i) ids[i] = add(calls_[i], counts);
    for (std::uint32_t& id : call_of_) id = ids[id];
    counts.of_events = std::move(call_of_);
    return counts;
  }

 private:
  // A user declares the work that matters, so it counts as the model's.
  void note_declared_work() {
    for (const Mark& mark : trace_.marks) {
      if (mark.kind != Mark::Kind::flops && mark.kind != Mark::Kind::bytes) continue;
      const EventIndex event = places_.timeline(mark.track).at(mark.time_ns).event;
      if (event == no_event || places_.meaning(trace_.events[event]).kind != Meaning::Kind::span)
        continue;
      CountedWork& work =
          declared_.try_emplace(event, CountedWork{{0, 1}, true, NumberType::float32})
              .first->second;
      (mark.kind == Mark::Kind::flops ? work.flops : work.bytes) += mark.amount;
    }
  }

  std::optional<CountedWork> work_of(EventIndex index) const {
    if (const auto found = declared_.find(index); found != declared_.end()) return found->second;
    const Event& event = trace_.events[index];
    const OpDetail* detail = trace_.detail_of(event);
    const bool op = event.category > Category::input && event.category <= Category::transfer;
    return op && detail != nullptr && (event.kind != EventKind::span || event.correlation == 0)
               ? detail->work
               : std::nullopt;
  }

  std::uint32_t begin_call(EventIndex event, const std::optional<CountedWork>& work) {
    calls_.push_back({event, work});
    return static_cast<std::uint32_t>(calls_.size() - 1);
  }

  void find_on_thread(TrackId track) {
    std::vector<EventIndex> open;
    for (const EventIndex index : places_.events_on(track)) {
      const Event& event = trace_.events[index];
      if (event.kind == EventKind::off_cpu ||
          places_[places_.place_of(index)].phase == StepPhase::input)
        continue;
      while (!open.empty() && trace_.events[open.back()].end_ns <= event.start_ns) open.pop_back();
      const std::uint32_t around = call_of_[index] = open.empty() ? 0 : call_of_[open.back()];
      const std::optional<CountedWork> work = work_of(index);
      const bool product = work && work->matrix;
      const bool covered = calls_[around].counted() && (calls_[around].work->matrix || !product);
      if (!covered &&
          (work || (places_.meaning(event).family != Family::none && event.correlation == 0))) {
        call_of_[index] = begin_call(index, work);
        for (const EventIndex outer : calls_.back().counted() ? open : std::vector<EventIndex>{}) {
          calls_[call_of_[outer]].holds_counted = true;
          calls_[call_of_[outer]].holds_product |= product;
        }
      }
      open.push_back(index);
    }
  }

  void find_on_stream(TrackId track) {
    EventIndex previous = no_event;
    for (const EventIndex index : places_.events_on(track)) {
      const Event& event = trace_.events[index];
      const TraceIndex::Call* launch = places_.index().launch_of(event);
      std::uint32_t& id = call_of_[index] = launch == nullptr ? 0 : call_of_[launch->event];
      const std::optional<CountedWork> work = work_of(index);
      const bool unseen_product = id == 0 && multiplies_matrices(places_.meaning(event).family);
      if (!calls_[id].counted() && (work || unseen_product)) {
        // One op may run several kernels in a row, each with the whole op's detail.
        const bool same_op =
            work && previous != no_event && trace_.events[previous].detail == event.detail;
        id = same_op ? call_of_[previous] : begin_call(index, work);
      }
      previous = index;
      calls_[id].device_ns += event.end_ns - event.start_ns;
      if (calls_[id].work && calls_[id].work->matrix)
        calls_[id].on_tensor_cores |=
            any_match(rules::tfloat32_kernels, lower_case(trace_.names[event.name]));
    }
  }

  WorkId add(const Call& call, OpCounts& counts) {
    const Event& event = trace_.events[call.event];
    const Family family = places_.meaning(event).family;
    const bool matrix =
        call.work ? call.work->matrix : multiplies_matrices(family) || family == Family::other;
    // Such an op only passes its work on.
    if (!call.counted() && (matrix ? call.holds_product : call.holds_counted)) return no_work;
    NumberType type = call.counted() ? call.work->type : NumberType::unknown;
    if (type == NumberType::float32 && call.on_tensor_cores) type = NumberType::tfloat32;
    const auto [entry, added] =
        ids_.try_emplace({event.name, type, call.counted(), matrix}, counts.totals.size());
    if (added) counts.totals.push_back({event.name, type, call.counted(), matrix});
    if (step_at(places_.steps(), places_.host_time(event)) == nullptr) return entry->second;

    WorkTotal& total = counts.totals[entry->second];
    LayerWork& layer = counts.of_layers[places_[places_.place_of(call.event)].layer];
    ++total.calls;
    if (trace_.tracks[event.track].role == TrackRole::worker)
      total.worker_ns += static_cast<double>(event.end_ns - event.start_ns);
    total.device_ns += static_cast<double>(call.device_ns);
    if (call.counted()) {
      total.flops += static_cast<double>(call.work->flops);
      total.bytes += static_cast<double>(call.work->bytes);
      layer.bytes += static_cast<double>(call.work->bytes);
      if (matrix) layer.flops[type] += static_cast<double>(call.work->flops);
    } else if (matrix && std::ranges::count(layer.uncounted, entry->second) == 0) {
      layer.uncounted.push_back(entry->second);
    }
    return entry->second;
  }

  const Places& places_;
  const Trace& trace_;
  std::map<EventIndex, CountedWork> declared_;
  std::vector<Call> calls_{Call{}};
  std::vector<std::uint32_t> call_of_;  // by event
  std::map<std::tuple<NameId, NumberType, bool, bool>, WorkId> ids_;
};

}  // namespace

OpCounts count_ops(const Places& places) { return Counter{places}.totals(); }

}  // namespace stepbench::attribution
