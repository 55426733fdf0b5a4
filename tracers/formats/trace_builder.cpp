#include "stepbench/tracers/formats/trace_builder.hpp"

#include <algorithm>
#include <limits>

#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {
namespace {

// TensorFlow and XLA mark instants, such as a task's hand-over, with ranges of no length.
bool is_kept(const RawEvent& event, Origin origin, const Meaning& meaning) {
  const bool instant = event.start_ns == event.end_ns && origin == Origin::trace_me &&
                       meaning.category != Category::host_ops;
  return meaning.keep && !instant;
}

// The 12 in "ProfilerStep#12", or in a name that matched "iteration {n}".
std::optional<std::int64_t> step_number(std::string_view name, const Rule* rule) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const bool numbered = name.substr(0, digits).ends_with('#') ||
                        (rule != nullptr && rule->pattern.text().ends_with("{n}"));
  return numbered ? number_in(name.substr(digits)) : std::nullopt;
}

}  // namespace

void TraceBuilder::settle_lanes() {
  lanes_.classify(reading_.rules);
  lanes_settled_ = !explainer_.active();
}

CategoryId TraceBuilder::category_id(std::string_view text, bool threadless) {
  // Most files have only a few.
  constexpr std::size_t few = 16;
  for (CategoryId id = 0; id < std::min(categories_.size(), few); ++id) {
    if (categories_[id].text == text && categories_[id].threadless == threadless) return id;
  }
  const std::string key = std::string{text} + (threadless ? '1' : '0');
  if (const auto known = category_ids_.find(key); known != category_ids_.end())
    return known->second;
  if (categories_.size() > std::numeric_limits<CategoryId>::max())
    throw BadTrace("it has more than the limit of 65,535 categories");
  const Rules& rules = reading_.rules;
  const Rule* rule = threadless ? rules.find(Subject::threadless_category, text) : nullptr;
  if (rule == nullptr) rule = rules.find(Subject::category, text);
  categories_.push_back({std::string{text}, threadless, rule, origin_of_category(rule)});
  return category_ids_[key] = static_cast<CategoryId>(categories_.size() - 1);
}

void TraceBuilder::add(const RawEvent& event) {
  Lane& lane = lanes_[event.lane];
  lane.first_ns = lane.events++ == 0 ? event.start_ns : std::min(lane.first_ns, event.start_ns);
  async_ops_.note(event.name, event.start_ns, names_);
  if (lanes_settled_ && origin_of(event) == Origin::trace_me &&
      std::abs(event.start_ns) <= max_time_ns &&
      !is_kept(event, Origin::trace_me, classed(event.name, Origin::trace_me, false).meaning))
    return;
  events_.push_back(event);
}

void TraceBuilder::add_overhead(const RawEvent& event, bool has_thread) {
  overheads_.emplace_back(event, has_thread);
}

void TraceBuilder::note_ignored(std::string_view name, CategoryId category) {
  explainer_.note(name, {.name = name, .keep = false}, {categories_[category].rule});
}

// Forward ops that need no gradient share the number of the next one that does, so the last with a
// number is the right one.
void TraceBuilder::add_sequence_number(const RawEvent& op, std::int64_t number) {
  if (has_backward_flows_ || number < 0) return;
  const NameId flow = names_.intern("fwdbwd");
  numbered_ops_.push_back({.id = static_cast<std::uint64_t>(number),
                           .time_ns = op.start_ns,
                           .scope = flow,
                           .lane = op.lane,
                           .name = flow,
                           .kind = LinkKind::backward,
                           .starts = names_[op.name].find("Backward") == std::string::npos});
}

void TraceBuilder::note_backward_flow() {
  if (!std::exchange(has_backward_flows_, true)) numbered_ops_ = {};
}

std::set<std::string> TraceBuilder::processes_with_steps() {
  std::set<std::string> processes;
  for (const Lane& lane : lanes_.all()) {
    if (lane.events > 0 && !lane.stream) processes.insert(lane.process);
  }
  if (std::exchange(processes, {}).size() < 2) return {};
  lanes_.classify(reading_.rules);
  events_.for_each([&](const RawEvent& raw) {
    const Lane& lane = lanes_[raw.lane];
    if (lane.meaning.kind == LaneKind::host &&
        classed(raw.name, origin_of(raw), false).meaning.is_step)
      processes.insert(lane.process);
  });
  return processes;
}

const TraceBuilder::Classed& TraceBuilder::classed(NameId name, Origin origin, bool on_device) {
  if (classed_by_name_.size() <= name) classed_by_name_.resize(names_.size());
  const unsigned key = static_cast<unsigned>(origin) << 1U | unsigned{on_device};
  for (const auto& [known, found] : classed_by_name_[name]) {
    if (known == key) return *found;
  }
  const Meaning meaning = on_device ? device_meaning(names_[name], origin, reading_.rules)
                                    : host_meaning(names_[name], origin, reading_.rules);
  const Classed& made = classed_.emplace_back(Classed{meaning});
  classed_by_name_[name].emplace_back(key, &made);
  return made;
}

Origin TraceBuilder::origin_of(const RawEvent& event) const {
  const Lane& lane = lanes_[event.lane];
  if (lane.on_device()) {
    const bool copy =
        lane.meaning.kind == LaneKind::device_copies ||
        (!repeated_copies_.empty() &&
         repeated_copies_.contains({lane.meaning.device, event.start_ns, event.end_ns}));
    return copy ? Origin::copy : event.origin;
  }
  if (runs_on_device(event.origin)) return Origin::device_call;  // named after its work
  return event.origin == Origin::unknown ? lane.meaning.origin : event.origin;
}

// TensorFlow 1 lists a copy twice: in a lane of copies, and on its stream, under any name.
void TraceBuilder::find_repeated_copies() {
  const auto holds_copies = [](const Lane& lane) {
    return lane.meaning.kind == LaneKind::device_copies && lane.events > 0;
  };
  if (std::ranges::none_of(lanes_.all(), holds_copies)) return;
  std::set<Interval> copies;
  for (const bool of_copies : {true, false}) {
    events_.for_each([&](const RawEvent& raw) {
      const Lane& lane = lanes_[raw.lane];
      if (!lane.on_device() || !lane.track || holds_copies(lane) != of_copies) return;
      const Interval interval{lane.meaning.device, raw.start_ns, raw.end_ns};
      if (of_copies) copies.insert(interval);
      if (!of_copies && copies.contains(interval)) repeated_copies_.insert(interval);
    });
  }
}

void TraceBuilder::convert(Ns base_ns) {
  Trace& trace = file_.trace;
  std::optional<Ns> host_start;
  for (const Lane& lane : lanes_.all()) {
    if (lane.meaning.kind != LaneKind::host || lane.events == 0) continue;
    host_start = std::min(host_start.value_or(lane.first_ns), lane.first_ns);
  }
  Ns first_ns = max_time_ns;
  Ns last_ns = -max_time_ns;
  trace.quality["untimed_events"] += 0;
  trace.events.reserve(events_.size() + overheads_.size());
  events_.drain([&](const RawEvent& raw) {
    // A profiler that lost a device record's times writes zeros.
    const bool lost =
        lanes_[raw.lane].stream && raw.start_ns == 0 && (raw.end_ns == 0 || host_start > 0);
    if (lost || std::abs(raw.start_ns + base_ns) > max_time_ns) {
      ++trace.quality["untimed_events"];
      return;
    }
    first_ns = std::min(first_ns, raw.start_ns);
    last_ns = std::max(last_ns, raw.end_ns);
    convert(raw, base_ns);
  });
  async_ops_.cut_off_successors(trace);
  file_.source.unknown = unknown_.list(last_ns - first_ns);
}

void TraceBuilder::convert(const RawEvent& raw, Ns base_ns) {
  const Lane& lane = lanes_[raw.lane];
  if (lane.meaning.kind == LaneKind::device_steps) {
    const Meaning meaning{.name = names_[raw.name], .is_step = true};
    note_classing(raw, meaning);
    return add_mark(raw, meaning, base_ns);
  }
  const bool repeated = lane.meaning.kind == LaneKind::device_copies &&
                        repeated_copies_.contains({lane.meaning.device, raw.start_ns, raw.end_ns});
  if (!lane.track || repeated) return note_classing(raw, {.name = names_[raw.name], .keep = false});

  const Origin origin = origin_of(raw);
  const Classed& found = classed(raw.name, origin, lane.on_device());
  note_classing(raw, found.meaning);
  if (found.meaning.is_step) return add_mark(raw, found.meaning, base_ns);
  if (is_kept(raw, origin, found.meaning)) add_event(raw, origin, found, base_ns);
}

void TraceBuilder::note_classing(const RawEvent& raw, const Meaning& meaning) {
  const Lane& lane = lanes_[raw.lane];
  const LaneMeaning& place = lane.meaning;
  if (explainer_.active()) {
    explainer_.note(
        names_[raw.name], meaning,
        {categories_[raw.category].rule, place.process_rule, place.thread_rule, meaning.rule});
  }
  if (place.kind == LaneKind::device_unknown && !lane.track) {
    unknown_.add({}, lanes_.process_of(lane), lanes_.thread_of(lane), true, raw.start_ns,
                 raw.end_ns);
  } else if (raw.origin == Origin::unknown && meaning.rule == nullptr &&
             place.process_rule == nullptr && place.thread_rule == nullptr) {
    unknown_.add(categories_[raw.category].text, lanes_.process_of(lane), {}, false, raw.start_ns,
                 raw.end_ns);
  }
}

void TraceBuilder::add_mark(const RawEvent& raw, const Meaning& meaning, Ns base_ns) {
  const std::string& name = names_[raw.name];
  const std::optional<TrackId> track = lanes_[raw.lane].track;
  const std::optional<std::int64_t> number = !track ? number_in(name)
                                             : raw.origin == Origin::step_mark && raw.amount > 0
                                                 ? static_cast<std::int64_t>(raw.amount) - 1
                                                 : step_number(name, meaning.rule);
  const Step step{raw.start_ns + base_ns, raw.end_ns + base_ns, track.value_or(0), Phase::measured,
                  number.value_or(0)};
  (track ? marks_.host : marks_.device)
      .push_back({step, name, number.has_value(), reading_.rules.is_users(meaning.rule)});
}

void TraceBuilder::add_event(const RawEvent& raw, Origin origin, const Classed& classed,
                             Ns base_ns) {
  Trace& trace = file_.trace;
  const Lane& lane = lanes_[raw.lane];
  const Meaning& meaning = classed.meaning;
  const Category category = meaning.category;
  if (!classed.name) {
    classed.name = trace.names.intern(meaning.name);
    if (meaning.is_container) containers_.insert(*classed.name);
  }
  Event& event =
      trace.events.emplace_back(Event{raw.start_ns + base_ns, raw.end_ns + base_ns, *classed.name,
                                      *lane.track, category, meaning.kind, raw.correlation});
  if (lane.on_device()) event.set_bytes(static_cast<std::int64_t>(raw.amount));
  event.set_detail(raw.detail);
  if (meaning.launches_kernel && raw.correlation != 0) launches_.push_back(raw.correlation);

  ThreadFacts& thread = facts_[*lane.track];
  ++thread.events;
  const bool trace_me = lane.meaning.origin == Origin::trace_me;
  // TensorFlow's executor waits for input on threads of its own; elsewhere those load it.
  thread.feeds_input |= meaning.feeds_input || (category == Category::input && !trace_me &&
                                                file_.source.format != "tf1_timeline");
  const bool frame = origin == Origin::python_frame || origin == Origin::viztracer_frame;
  thread.works |= meaning.launches_kernel || category <= Category::collective ||
                  category == Category::compile || (category == Category::framework && !frame);
  if (origin == Origin::op && trace_me) async_ops_.extend_last(raw.name, base_ns, trace, facts_);
}

void TraceBuilder::join_flows(Ns base_ns) {
  for (const FlowEnd& end : std::exchange(numbered_ops_, {})) links_.add(end);
  std::vector<std::optional<TrackId>> tracks;
  tracks.reserve(lanes_.all().size());
  for (const Lane& lane : lanes_.all()) tracks.push_back(lane.track);
  links_.join_flows(tracks, names_, base_ns, file_.trace);
}

void TraceBuilder::join_launches_and_waits() {
  Trace& trace = file_.trace;
  const auto on_host = [](const Event& event) { return event.kind == EventKind::span; };
  if (launches_.empty() && std::ranges::all_of(trace.events, on_host)) return;
  take_flows_as_launches(trace);
  const TraceIndex index{trace};
  check_launches(index, launches_, trace.quality);
  links_.join_waits(index, trace.links);
  for (const EventIndex call : calls_blocked_by_stream(index))
    trace.events[call].category = Category::wait;
}

void TraceBuilder::settle_overheads(Ns base_ns) {
  Trace& trace = file_.trace;
  std::vector<Overhead> all;
  for (const auto& [raw, has_thread] : overheads_) {
    const std::string& name = names_[raw.name];
    const Rule* rule = reading_.rules.find(Subject::overhead, name);
    const Is is = rule != nullptr ? rule->is : Is::overhead;
    const Meaning meaning{
        .name = name, .category = row_of(is, Category::other_code), .keep = is != Is::ignored};
    explainer_.note(name, meaning, {categories_[raw.category].rule, rule});
    const std::optional<TrackId> track = has_thread ? lanes_[raw.lane].track : std::nullopt;
    if (!meaning.keep || (has_thread && !track) || std::abs(raw.start_ns + base_ns) > max_time_ns)
      continue;
    all.push_back({raw.start_ns + base_ns, raw.end_ns + base_ns, name, meaning.category, track});
  }
  add_overheads(trace, all);
}

void TraceBuilder::finish(Ns base_ns) {
  Trace& trace = file_.trace;
  lanes_.classify(reading_.rules);
  lanes_.make_tracks(trace);
  find_repeated_copies();
  links_.add_idle_streams(trace);
  join_flows(base_ns);
  facts_.resize(trace.tracks.size());
  for (const Lane& lane : lanes_.all()) {
    if (!lane.track) continue;
    facts_[*lane.track] = {.process = std::hash<std::string>{}(lane.process),
                           .looks_main = lane.process == lane.thread ||
                                         trace.tracks[*lane.track].name.starts_with("python"),
                           .serves_any = lane.meaning.origin == Origin::device_call};
  }
  convert(base_ns);
  for (const auto& [event, work] : work_) {
    const std::optional<TrackId> track = lanes_[event.lane].track;
    if (!track) continue;
    trace.marks.push_back({event.start_ns + base_ns, *track, Mark::Kind::flops, work.flops});
    trace.marks.push_back({event.start_ns + base_ns, *track, Mark::Kind::bytes, work.bytes});
  }
  sort_events(trace);
  drop_containers(trace, containers_);
  const std::string& format = file_.source.format;
  resolve_nesting(trace, format == "kineto" || format == "nsys");
  settle_overheads(base_ns);
  join_launches_and_waits();
  set_observed(file_);
  file_.source.explained = explainer_.list(reading_.rules);
  choose_steps(file_, std::move(marks_), main_thread(trace, facts_), reading_.options);
  facts_.resize(trace.tracks.size());
  assign_roles(file_, facts_);
}

}  // namespace stepbench::formats
