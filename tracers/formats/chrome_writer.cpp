#include "stepbench/tracers/formats/chrome_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>

#include "stepbench/support/json_writer.hpp"
#include "stepbench/trace/trace_index.hpp"
#include "stepbench/tracers/formats/costs_json.hpp"
#include "stepbench/tracers/formats/details_json.hpp"
#include "stepbench/tracers/formats/nested_rows.hpp"
#include "stepbench/tracers/formats/samples_json.hpp"

namespace stepbench {
namespace {

// Viewers need the slices of one row to nest. A track therefore has up to three kinds of row, and
// an event that would straddle another moves to a further row of its kind.
enum class Lane : std::uint8_t { steps, events, off_cpu };

class ChromeWriter {
 public:
  ChromeWriter(const Trace& trace, std::ostream& out) : trace_{trace}, json_{out} {
    for (const Event& event : trace.events) origin_ = std::min(origin_, event.start_ns);
    for (const Step& step : trace.steps) origin_ = std::min(origin_, step.start_ns);
    for (const CounterSample& sample : trace.counters) origin_ = std::min(origin_, sample.time_ns);
    for (const Link& link : trace.links) origin_ = std::min({origin_, link.from_ns, link.to_ns});
  }

  void write() {
    json_.begin_object();
    write_header();
    json_.key("traceEvents").begin_array();
    for (const Step& step : trace_.steps) write_step(step);
    write_events();
    for (const CounterSample& sample : trace_.counters) {
      begin("C", trace_.names[sample.name], host_pid, 0, sample.time_ns);
      json_.key("args").begin_object().key("value").number(sample.value).end().end();
    }
    for (const Link& link : trace_.links) write_link(link);
    write_launch_arrows();
    json_.end().end();
  }

 private:
  static constexpr int host_pid = 1;

  // The rows of a viewer that one lane of a track needs.
  struct Rows {
    formats::NestedRows layout;
    std::vector<int> tids;
  };

  int pid_of(TrackId id) const {
    const Track& track = trace_.tracks[id];
    return track.role == TrackRole::device ? host_pid + 1 + track.device : host_pid;
  }

  void write_header() {
    json_.key("displayTimeUnit").string("ns");
    json_.key("stepbench").begin_object().key("format").integer(1);
    json_.key("calls_per_step").integer(trace_.calls_per_step);
    json_.key("warmup_calls").integer(trace_.warmup_calls);
    json_.key("observed").begin_array(true);
    for (const Category row : ledger_rows) {
      if (trace_.observed[row]) json_.string(name_of(row));
    }
    json_.end().key("quality").begin_object();
    for (const auto& [name, count] : trace_.quality) json_.key(name).integer(count);
    json_.end();
    if (trace_.one_cpu) json_.key("one_cpu").boolean(true);
    if (!trace_.costs.empty()) formats::write_costs(trace_, json_);
    if (trace_.samples) formats::write_samples(trace_, origin_, json_.key("samples"));
    if (!trace_.details.empty() || !trace_.overheads.empty()) {
      formats::write_details(trace_, origin_, json_.key("details"));
    }
    json_.end();
  }

  void microseconds(std::string_view key, Ns ns) {
    json_.key(key).raw(fmt::format("{}.{:03}", ns / 1000, ns % 1000));
  }

  void begin(std::string_view phase, std::string_view name, int pid, int tid) {
    json_.begin_object().key("ph").string(phase).key("name").string(name);
    json_.key("pid").integer(pid).key("tid").integer(tid);
  }

  void begin(std::string_view phase, std::string_view name, int pid, int tid, Ns time) {
    begin(phase, name, pid, tid);
    microseconds("ts", time - origin_);
  }

  // Names a new row. Its arguments let a reader put the track together again.
  int add_row(TrackId id, Lane lane) {
    const Track& track = trace_.tracks[id];
    const int pid = pid_of(id);
    if (std::ranges::find(pids_, pid) == pids_.end()) {
      pids_.push_back(pid);
      begin("M", "process_name", pid, 0);
      json_.key("args").begin_object().key("name");
      json_.string(pid == host_pid ? "host" : fmt::format("device {}", track.device)).end().end();
    }
    const char* suffix = lane == Lane::steps ? ": steps" : lane == Lane::off_cpu ? ": off CPU" : "";
    begin("M", "thread_name", pid, ++last_tid_);
    json_.key("args").begin_object().key("name").string(track.name + suffix);
    json_.key("track").integer(id).key("track_name").string(track.name);
    json_.key("role").string(name_of(track.role)).key("id").integer(track.id);
    json_.key("device").integer(track.device).end().end();
    return last_tid_;
  }

  // Calls for one lane come in order of start, the longer first.
  int row_for(TrackId track, Lane lane, Ns start, Ns end) {
    Rows& rows = rows_[{track, lane}];
    const std::size_t row = rows.layout.place(start, end);
    if (row == rows.tids.size()) rows.tids.push_back(add_row(track, lane));
    return rows.tids[row];
  }

  void write_step(const Step& step) {
    const int tid = row_for(step.track, Lane::steps, step.start_ns, step.end_ns);
    const char* label = step.phase == Phase::warmup   ? "warm-up"
                        : step.phase == Phase::traced ? "traced step"
                                                      : "step";
    begin("X", fmt::format("{} {}", label, step.index), pid_of(step.track), tid, step.start_ns);
    microseconds("dur", step.wall_ns());
    json_.key("cat").string("step").key("args").begin_object();
    json_.key("phase").string(name_of(step.phase)).key("index").integer(step.index);
    if (step.resumed) json_.key("resumed").integer(1);
    if (step.os) {
      for_each_counter(*step.os,
                       [&](const char* key, auto value) { json_.key(key).integer(value); });
    }
    json_.end().end();
  }

  void write_events() {
    tids_.resize(trace_.events.size());
    std::vector<std::uint32_t> order(trace_.events.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t i) {
      return std::tuple{trace_.events[i].start_ns, -trace_.events[i].end_ns, i};
    });
    for (const std::uint32_t i : order) {
      const Event& event = trace_.events[i];
      const Lane lane = event.kind == EventKind::off_cpu ? Lane::off_cpu : Lane::events;
      const int tid = row_for(event.track, lane, event.start_ns, event.end_ns);
      tids_[i] = tid;
      begin("X", trace_.names[event.name], pid_of(event.track), tid, event.start_ns);
      microseconds("dur", event.end_ns - event.start_ns);
      json_.key("cat").string(name_of(event.category));
      if (event.kind != EventKind::span || event.correlation != 0 || event.bytes != 0 ||
          event.detail != no_detail) {
        json_.key("args").begin_object().key("kind").string(name_of(event.kind));
        if (event.correlation != 0) json_.key("correlation").integer(event.correlation);
        if (event.bytes != 0) json_.key("bytes").integer(event.bytes);
        if (event.detail != no_detail) json_.key("detail").integer(event.detail);
        json_.end();
      }
      json_.end();
    }
  }

  // The first row of a track's events. A track without events gets one now.
  int events_row(TrackId track) {
    std::vector<int>& tids = rows_[{track, Lane::events}].tids;
    if (tids.empty()) tids.push_back(add_row(track, Lane::events));
    return tids.front();
  }

  // Whether a viewer will find a slice for one end of the link's arrow.
  bool has_slice(const Link& link, TrackId track, Ns time) const {
    const std::span<const EventIndex> events = index_.events_on(track);
    if (link.kind == LinkKind::flow) return !events.empty();  // it was marked inside a span
    const auto next = std::ranges::upper_bound(
        events, time, {}, [&](EventIndex event) { return trace_.events[event].start_ns; });
    return next != events.begin() && time < trace_.events[*std::prev(next)].end_ns;
  }

  // An arrow needs a slice at each end. Any other link is written as an instant at its `to` end,
  // with the `from` end in its arguments.
  void write_link(const Link& link) {
    const int from = events_row(link.from_track);
    const int to = events_row(link.to_track);
    const std::string& name = trace_.names[link.name];
    if (!is_wait(link.kind) && has_slice(link, link.from_track, link.from_ns) &&
        has_slice(link, link.to_track, link.to_ns)) {
      const std::string_view category = name_of(link.kind);
      begin("s", name, pid_of(link.from_track), from, link.from_ns);
      json_.key("cat").string(category).key("id").integer(++last_flow_).end();
      begin("f", name, pid_of(link.to_track), to, link.to_ns);
      json_.key("cat").string(category).key("id").integer(last_flow_).key("bp").string("e").end();
      return;
    }
    begin("i", name, pid_of(link.to_track), to, link.to_ns);
    json_.key("cat").string("link").key("args").begin_object();
    json_.key("kind").string(name_of(link.kind)).key("from_tid").integer(from);
    microseconds("from_ts", link.from_ns - origin_);
    json_.end().end();
  }

  // These are only for viewers. Our reader finds launches by their correlation ids.
  void write_launch_arrows() {
    for (EventIndex i = 0; i < trace_.events.size(); ++i) {
      const Event& to = trace_.events[i];
      const TraceIndex::Call* call = index_.launch_of(to);
      if (call == nullptr) continue;
      const Event& from = trace_.events[call->event];
      begin("s", "launch", pid_of(from.track), tids_[call->event], from.start_ns);
      json_.key("cat").string("launch").key("id").integer(++last_flow_).end();
      begin("f", "launch", pid_of(to.track), tids_[i], to.start_ns);
      json_.key("cat").string("launch").key("id").integer(last_flow_).key("bp").string("e").end();
    }
  }

  const Trace& trace_;
  TraceIndex index_{trace_};
  JsonWriter json_;
  Ns origin_ = std::numeric_limits<Ns>::max();
  std::map<std::pair<TrackId, Lane>, Rows> rows_;
  std::vector<int> tids_;  // by event: the row that it was written on
  std::vector<int> pids_;
  int last_tid_ = 100;  // clear of the process ids: viewers take tid == pid for a main thread
  std::int64_t last_flow_ = 0;
};

}  // namespace

void write_chrome_trace(const Trace& trace, std::ostream& out) { ChromeWriter{trace, out}.write(); }

}  // namespace stepbench
