#include "stepbench/tracers/formats/trace_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {
namespace {

// The first number in the text: 7 in "stream 7", 0 in "/device:GPU:0".
std::optional<std::int64_t> number_in(std::string_view text) {
  const std::size_t at = std::min(text.find_first_of("-0123456789"), text.size());
  std::int64_t number = 0;
  const auto read = std::from_chars(text.data() + at, text.data() + text.size(), number);
  return read.ec == std::errc{} ? std::optional{number} : std::nullopt;
}

bool is_trace_me_host(std::string_view process) { return process.find("/host:") != process.npos; }

// TensorFlow and XLA mark instants, such as a task's hand-over, with ranges of no length.
bool is_kept(const RawEvent& event, Origin origin, const Meaning& meaning) {
  const bool instant = event.start_ns == event.end_ns && origin == Origin::trace_me &&
                       meaning.category != Category::host_ops;
  return meaning.keep && !instant;
}

void set_observed(TraceFile& file) {
  Trace& trace = file.trace;
  bool host = false;
  bool device = false;
  bool device_calls = false;
  for (const Event& event : trace.events) {
    (event.kind == EventKind::span ? host : device) = true;
    device_calls |= event.category == Category::launch;
  }
  const std::string& format = file.source.format;
  const bool framework = host && (format == "kineto" || format == "xplane");
  trace.observed[Category::host_ops] = host;
  trace.observed[Category::input] = trace.observed[Category::compile] = framework;
  trace.observed[Category::device_ops] = trace.observed[Category::collective] = device;
  trace.observed[Category::transfer] = device || (host && format == "kineto");
  trace.observed[Category::launch] = trace.observed[Category::wait] = device_calls;
}

}  // namespace

std::uint32_t correlation_of(std::int64_t id) {
  constexpr std::uint64_t ids = std::numeric_limits<std::uint32_t>::max();
  return static_cast<std::uint32_t>(id == 0 ? ids : (static_cast<std::uint64_t>(id) - 1) % ids + 1);
}

void XlaStats::apply(RawEvent& event) const {
  if (correlation) {
    event.correlation = correlation_of(*correlation);
    event.origin = Origin::device_call;  // on a stream, the lane overrules this
  } else if (step_num) {
    event.origin = Origin::step_mark;
    event.amount = *step_num;
  } else if (hlo_op) {
    event.origin = Origin::op;
  } else if (traced_function) {
    event.origin = Origin::compilation;
  }
  if (memory_details) {
    event.origin = memset ? Origin::memset : Origin::copy;
    const std::size_t size =
        std::min(memory_details->find("size:"), memory_details->find("bytes:"));
    if (size != std::string_view::npos) {
      event.amount = number_in(memory_details->substr(size)).value_or(0);
    }
  } else if (kernel) {
    event.origin = Origin::kernel;
  }
}

LaneId TraceBuilder::lane(std::string_view process, std::string_view thread, bool stream) {
  if (!lanes_.empty()) {
    const Lane& last = lanes_[last_lane_];
    if (last.thread == thread && last.process == process && last.stream == stream) {
      return last_lane_;
    }
  }
  std::string key{process};
  key.append(1, stream ? '\1' : '\0').append(thread);
  const auto [entry, added] = lane_ids_.try_emplace(std::move(key), lanes_.size());
  if (added) {
    if (lanes_.size() == max_lanes) {
      throw BadTrace(fmt::format("it has more than the limit of {} threads", max_lanes));
    }
    lanes_.push_back({std::string{process}, std::string{thread}, stream});
  }
  return last_lane_ = entry->second;
}

void TraceBuilder::name_process(std::string_view process, std::string_view name) {
  process_names_[std::string{process}] = name;
}

void TraceBuilder::name_thread(std::string_view process, std::string_view thread,
                               std::string_view name) {
  thread_names_[{std::string{process}, std::string{thread}}] = name;
}

void TraceBuilder::add(const RawEvent& event) {
  Lane& lane = lanes_[event.lane];
  lane.first_ns = lane.events++ == 0 ? event.start_ns : std::min(lane.first_ns, event.start_ns);
  async_ops_.note(event.name, event.start_ns, names_);
  if (!lane.settled_trace_me || !will_be_dropped(event)) events_.push_back(event);
}

void TraceBuilder::settle_lanes() {
  for (Lane& lane : lanes_) {
    const std::string& process = process_names_[lane.process];
    const LaneKind kind = lane_meaning(process, thread_names_[{lane.process, lane.thread}]).kind;
    lane.settled_trace_me = !lane.stream && kind <= LaneKind::pipeline && is_trace_me_host(process);
  }
}

bool TraceBuilder::will_be_dropped(const RawEvent& event) {
  if (event.origin != Origin::unknown || std::abs(event.start_ns) > max_time_ns) return false;
  if (trace_me_meanings_.size() <= event.name) trace_me_meanings_.resize(names_.size());
  std::optional<Meaning>& meaning = trace_me_meanings_[event.name];
  if (!meaning) meaning = host_meaning(names_[event.name], Origin::trace_me);
  return !is_kept(event, Origin::trace_me, *meaning);
}

void TraceBuilder::make_tracks() {
  std::vector<LaneMeaning> meanings;
  std::map<std::string_view, LaneKind> best_of_device;
  for (const Lane& lane : lanes_) {
    const std::string& thread = thread_names_[{lane.process, lane.thread}];
    LaneMeaning meaning = lane_meaning(process_names_[lane.process], thread);
    if (lane.stream) meaning = {LaneKind::stream, lane.process, lane.thread};
    LaneKind& best = best_of_device[meaning.device];
    if (lane.events > 0) best = std::max(best, meaning.kind);
    meanings.push_back(meaning);
  }
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    Lane& lane = lanes_[i];
    const LaneMeaning& meaning = meanings[i];
    const std::string& process = process_names_[lane.process];
    const std::string& thread = thread_names_[{lane.process, lane.thread}];
    lane.kind = meaning.kind;
    lane.trace_me = is_trace_me_host(process);
    if (lane.events == 0) continue;
    if (lane.kind == LaneKind::host || lane.kind == LaneKind::pipeline) {
      const std::string owner = process.starts_with('/') ? process + ", " : "";
      lane.track = file_.trace.add_track(
          {thread.empty() ? fmt::format("{}thread {}", owner, lane.thread) : thread,
           lane.kind == LaneKind::host ? TrackRole::worker : TrackRole::background,
           number_in(lane.thread).value_or(0)});
    } else if (lane.kind > LaneKind::derived && lane.kind == best_of_device[meaning.device]) {
      const std::int64_t stream = number_in(meaning.stream).value_or(0);
      const std::string_view number = meaning.device.substr(meaning.device.rfind(':') + 1);
      const auto device = std::clamp<std::int64_t>(number_in(number).value_or(0), 0, 1 << 30);
      lane.track = file_.trace.add_track(
          {lane.stream ? fmt::format("stream {}", stream) : std::string{meaning.stream},
           TrackRole::device, stream, static_cast<std::int32_t>(device)});
    }
  }
}

void TraceBuilder::convert(Ns base_ns, StepMarks& marks, std::vector<ThreadFacts>& facts) {
  Trace& trace = file_.trace;
  std::optional<Ns> host_start;
  for (const Lane& lane : lanes_) {
    if (lane.kind != LaneKind::host || lane.events == 0) continue;
    host_start = std::min(host_start.value_or(lane.first_ns), lane.first_ns);
  }

  std::unordered_map<std::uint64_t, std::pair<Meaning, NameId>> known;
  const auto meaning_of = [&](NameId name, Origin origin, bool device) -> const auto& {
    const auto key =
        std::uint64_t{name} << 8 | static_cast<unsigned>(origin) << 1 | unsigned{device};
    const auto [entry, added] = known.try_emplace(key);
    if (added) {
      const Meaning meaning = (device ? device_meaning : host_meaning)(names_[name], origin);
      entry->second = {meaning, trace.names.intern(meaning.name)};
    }
    return entry->second;
  };

  trace.events.reserve(events_.size());
  events_.drain([&](const RawEvent& raw) {
    const Lane& lane = lanes_[raw.lane];
    const bool device = lane.kind > LaneKind::derived;
    // A profiler that lost a device record's times writes zeros.
    const bool lost = lane.stream && raw.start_ns == 0 && (raw.end_ns == 0 || host_start > 0);
    const Ns start = raw.start_ns + base_ns;
    const Ns end = raw.end_ns + base_ns;
    if (lost || std::abs(start) > max_time_ns) {
      ++trace.quality["untimed_events"];
      return;
    }
    if (lane.kind == LaneKind::device_steps) {
      const auto number = number_in(names_[raw.name]);
      marks.device.push_back({{.start_ns = start, .end_ns = end, .index = number.value_or(0)},
                              names_[raw.name],
                              number.has_value()});
    }
    if (!lane.track) return;

    Origin origin = raw.origin;
    if (!device && origin >= Origin::kernel) origin = Origin::device_call;  // named after its work
    if (origin == Origin::unknown && lane.trace_me) origin = Origin::trace_me;
    if (origin == Origin::step_mark && !device) {
      const std::int64_t number = std::max<std::int64_t>(raw.amount, 0);
      marks.host.push_back(
          {{start, end, *lane.track, Phase::measured, number}, names_[raw.name], raw.amount >= 0});
      return;
    }
    const auto& [meaning, name] = meaning_of(raw.name, origin, device);
    const Category category = meaning.category;
    if (!is_kept(raw, origin, meaning)) return;
    Event& event = trace.events.emplace_back(
        Event{start, end, name, *lane.track, category, meaning.kind, raw.correlation});
    if (device) event.set_bytes(raw.amount);
    event.set_detail(raw.detail);
    if (meaning.launches_kernel && raw.correlation != 0) launches_.push_back(raw.correlation);

    ThreadFacts& thread = facts[*lane.track];
    ++thread.events;
    // TensorFlow's executor waits for input on threads of its own; elsewhere those load it.
    const bool executor = lane.trace_me || file_.source.format == "tf1_timeline";
    thread.feeds_input |= meaning.feeds_input || (category == Category::input && !executor);
    thread.works |= meaning.launches_kernel || category <= Category::collective ||
                    category == Category::compile ||
                    (category == Category::framework && origin != Origin::python_frame);
    if (origin == Origin::op && lane.trace_me)
      async_ops_.extend_last(raw.name, base_ns, trace, facts);
  });
  async_ops_.cut_off_successors(trace);
}

void TraceBuilder::join_flows(Ns base_ns) {
  std::vector<std::optional<TrackId>> tracks;
  tracks.reserve(lanes_.size());
  for (const Lane& lane : lanes_) tracks.push_back(lane.track);
  links_.join_flows(tracks, names_, base_ns, file_.trace);
}

void TraceBuilder::join_launches_and_waits() {
  Trace& trace = file_.trace;
  const auto on_host = [](const Event& event) { return event.kind == EventKind::span; };
  if (launches_.empty() && std::ranges::all_of(trace.events, on_host)) return;
  const TraceIndex index{trace};
  check_launches(index, launches_, trace.quality);
  links_.join_waits(index, trace.links);
}

void TraceBuilder::finish(Ns base_ns, const ReadOptions& options) {
  Trace& trace = file_.trace;
  make_tracks();
  links_.add_idle_streams(trace);
  join_flows(base_ns);
  for (ProfilerOverhead& overhead : trace.overheads) {
    overhead.start_ns += base_ns;
    overhead.end_ns += base_ns;
  }
  std::erase_if(trace.overheads, [](const ProfilerOverhead& overhead) {
    return std::abs(overhead.start_ns) > max_time_ns;
  });
  std::vector<ThreadFacts> facts(trace.tracks.size());
  for (const Lane& lane : lanes_) {
    if (!lane.track) continue;
    facts[*lane.track] = {.process = std::hash<std::string>{}(lane.process),
                          .looks_main = lane.process == lane.thread ||
                                        trace.tracks[*lane.track].name.starts_with("python")};
  }
  trace.quality["untimed_events"] += 0;
  StepMarks marks;
  convert(base_ns, marks, facts);
  for (const auto& [event, work] : work_) {
    const std::optional<TrackId> track = lanes_[event.lane].track;
    if (!track) continue;
    trace.marks.push_back({event.start_ns + base_ns, *track, Mark::Kind::flops, work.flops});
    trace.marks.push_back({event.start_ns + base_ns, *track, Mark::Kind::bytes, work.bytes});
  }
  sort_events(trace);
  resolve_nesting(trace, file_.source.format == "kineto");
  join_launches_and_waits();
  set_observed(file_);
  choose_steps(file_, std::move(marks), main_thread(trace, facts), options);
  facts.resize(trace.tracks.size());
  const std::string& from = file_.source.steps_from;
  const bool marked = from == "marks" || from == "named";
  const std::string& format = file_.source.format;
  assign_roles(trace, facts, marked && format != "tf1_timeline" && format != "xplane");
}

}  // namespace stepbench::formats
