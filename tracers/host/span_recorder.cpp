#include "stepbench/tracers/host/span_recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/host/chunk_pool.hpp"
#include "stepbench/tracers/host/name_pool.hpp"
#include "stepbench/tracers/host/tick_clock.hpp"
#include "stepbench/tracers/host/unrelated_threads.hpp"

namespace stepbench {
namespace {

constexpr Ns anchor_interval_ns = 20'000'000;

std::atomic<pid_t> recording_process{0};  // a forked child may have a recorder of its own

Mark::Kind mark_kind(host::RecordKind kind) {
  return static_cast<Mark::Kind>(static_cast<int>(kind) -
                                 static_cast<int>(host::RecordKind::flops));
}

// Turns raw records into a trace's tracks, events, counters and links.
class Decoder {
 public:
  Decoder(Trace& trace, const host::TickClock& clock) : trace_{trace}, clock_{clock} {
    for (TrackId id = 0; id < trace.tracks.size(); ++id) {
      if (trace.tracks[id].role != TrackRole::device) tracks_[trace.tracks[id].id] = id;
    }
  }

  void add(const host::ThreadIdentity& thread, std::span<const host::Record> records) {
    if (records.empty()) return;
    const TrackId track = track_of(thread);
    for (const host::Record& record : records) {
      const Ns start = clock_.to_ns(record.start_ticks);
      switch (record.kind) {
        case host::RecordKind::span:
          trace_.events.push_back({start, std::max(start, clock_.to_ns(record.value)),
                                   name_id(record.name), track, record.category});
          if (record.category == Category::input) loaders_.insert(track);
          if (!marks_.empty()) break_ties(trace_.events.back(), record.start_ticks);
          break;
        case host::RecordKind::counter:
          trace_.counters.push_back(
              {start, name_id(record.name), static_cast<double>(record.value)});
          break;
        case host::RecordKind::flow_out:
          flows_[record.value].name = name_id(record.name);
          flows_[record.value].from_track = track;
          flows_[record.value].from_ns = start;
          break;
        case host::RecordKind::flow_in:
          flows_[record.value].to_track = track;
          flows_[record.value].to_ns = start;
          break;
        default:
          marks_[track].push_back({record.start_ticks, trace_.marks.size()});
          trace_.marks.push_back({start, track, mark_kind(record.kind), record.value, record.name});
      }
    }
  }

  void finish() {
    for (const TrackId id : loaders_) {
      TrackRole& role = trace_.tracks[id].role;
      if (role == TrackRole::worker && !named_.contains(id)) role = TrackRole::background;
    }
    std::vector<TrackId> unnamed;
    for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
      if (trace_.tracks[id].role == TrackRole::worker && !named_.contains(id))
        unnamed.push_back(id);
    }
    host::set_unrelated_threads_apart(unnamed, trace_);
    for (const auto& [id, flow] : flows_) {
      if (flow.from_ns != 0 && flow.to_ns != 0) trace_.links.push_back(flow);
    }
    std::ranges::sort(trace_.links, {}, &Link::from_ns);
    std::ranges::sort(trace_.counters, {}, &CounterSample::time_ns);
  }

 private:
  struct MarkPlace {
    std::int64_t ticks;
    std::size_t index;
  };

  // Some cycle counters advance only every 10 ns, so a mark can have the same time as a span's
  // start or end. A span is recorded when it closes, so the marks seen so far came before its end:
  // move them back a nanosecond.
  void break_ties(const Event& span, std::int64_t start_ticks) {
    const std::vector<MarkPlace>& marks = marks_[span.track];
    const auto move_before = [&](Ns edge, auto end) {
      for (; end != marks.begin(); --end) {
        Ns& time = trace_.marks[std::prev(end)->index].time_ns;
        if (time != edge) break;
        --time;
      }
    };
    move_before(span.end_ns, marks.end());
    move_before(span.start_ns, std::ranges::lower_bound(marks, start_ticks, {}, &MarkPlace::ticks));
  }

  TrackId track_of(const host::ThreadIdentity& thread) {
    const auto [entry, added] = tracks_.try_emplace(thread.tid);
    if (added) {
      entry->second =
          trace_.add_track({.name = "thread " + std::to_string(thread.tid), .id = thread.tid});
    }
    Track& track = trace_.tracks[entry->second];
    if (thread.name != nullptr && named_.insert(entry->second).second) {
      track.name = trace_.names[name_id(thread.name)];
      if (thread.role == ThreadRole::background && track.role != TrackRole::step) {
        track.role = TrackRole::background;
      }
    }
    return entry->second;
  }

  NameId name_id(const char* name) {
    const auto [entry, added] = names_.try_emplace(name);
    if (added) entry->second = trace_.names.intern(host::name_text(name));
    return entry->second;
  }

  Trace& trace_;
  const host::TickClock& clock_;
  std::unordered_map<std::int64_t, TrackId> tracks_;
  std::unordered_map<const char*, NameId> names_;
  std::unordered_map<std::int64_t, Link> flows_;
  std::unordered_map<TrackId, std::vector<MarkPlace>> marks_;
  std::unordered_set<TrackId> named_;
  std::unordered_set<TrackId> loaders_;
};

}  // namespace

SpanRecorder::SpanRecorder(std::size_t capacity)
    : clock_{std::make_unique<host::TickClock>(host::best_tick_source())} {
  if (recording_process.exchange(getpid()) == getpid()) {
    throw Error("another run is being measured in this process; runs cannot nest or overlap");
  }
  try {
    host::open_pool(capacity);
    host::make_room_for_names();
  } catch (...) {
    recording_process = 0;
    throw;
  }
}

SpanRecorder::~SpanRecorder() {
  set_recording(false);
  recording_process = 0;
}

void SpanRecorder::set_recording(bool on) {
  host::tick_source.store(on ? host::best_tick_source() : host::TickSource::off,
                          std::memory_order_release);
}

void SpanRecorder::between_steps(Ns now) {
  host::prefault_pool();
  if (now - clock_->last_anchor_ns() > anchor_interval_ns) clock_->anchor();
}

std::size_t SpanRecorder::size() const { return host::pool_size(); }

std::optional<Ns> SpanRecorder::collect(Trace& trace) {
  set_recording(false);
  clock_->anchor();
  trace.events.reserve(trace.events.size() + host::pool_size());
  Decoder decoder{trace, *clock_};
  const host::Drops drops =
      host::drain_pool([&](const auto& thread, auto records) { decoder.add(thread, records); });
  decoder.finish();
  host::make_room_for_names();
  trace.quality["dropped_spans"] += drops.count;
  if (!drops.first_ticks) return std::nullopt;
  return clock_->to_ns(*drops.first_ticks);
}

void SpanRecorder::discard() {
  set_recording(false);
  host::drain_pool([](const auto&, auto) {});
  host::make_room_for_names();
}

double SpanRecorder::span_cost_ns() {
  static const double cost = [] {
    constexpr int rounds = 5;
    constexpr int spans = 500;
    SpanRecorder recorder{std::size_t{2} * rounds * spans};
    recorder.set_recording(true);
    Ns best = std::numeric_limits<Ns>::max();
    for (int round = 0; round < rounds; ++round) {
      const Ns start = now_ns();
      for (int i = 0; i < spans; ++i) const Span span{"calibration"};
      best = std::min(best, now_ns() - start);
    }
    return static_cast<double>(best) / spans;
  }();
  return cost;
}

}  // namespace stepbench
