#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <functional>
#include <limits>
#include "stepbench/support/text.hpp"
#include "stepbench/trace/trace_index.hpp"
#include "stepbench/tracers/formats/finishing.hpp"
#include "stepbench/tracers/formats/limits.hpp"
#include "stepbench/tracers/formats/range_names.hpp"

namespace stepbench::formats {
namespace {

void sort_marks(std::vector<StepMark>& marks) {
  std::ranges::stable_sort(marks, {}, [](const StepMark& mark) {
    return std::pair{mark.step.start_ns, -mark.step.end_ns};
  });
}

std::vector<StepMark> outermost(std::vector<StepMark> marks) {
  sort_marks(marks);
  std::map<TrackId, Ns> reached;
  std::erase_if(marks, [&](const StepMark& mark) {
    const auto [end, first] = reached.try_emplace(mark.step.track, mark.step.end_ns);
    if (!first && mark.step.end_ns <= end->second && mark.step.start_ns < end->second) return true;
    end->second = mark.step.end_ns;
    return false;
  });
  return marks;
}

// The user's rules overrule the others. A profiler that was never told of a new step marks all of
// its time as one, around the steps that a server marks.
std::vector<StepMark> steps_among(std::vector<StepMark> marks) {
  if (std::ranges::any_of(marks, &StepMark::by_user))
    std::erase_if(marks, std::not_fn(&StepMark::by_user));
  std::vector<StepMark> outer = outermost(marks);
  if (outer.size() != 1 || marks.size() < 3) return outer;
  std::erase_if(marks, [&](const StepMark& mark) { return mark.name == outer.front().name; });
  return marks.size() < 2 ? outer : outermost(std::move(marks));
}

// A server's mark covers only the launches. In a trace of one pass, all work may come after it.
bool is_lone_launch(const Trace& trace, std::span<const StepMark> marks) {
  if (marks.size() != 1 || marks[0].numbered || marks[0].by_user) return false;
  Ns first_kernel_ns = std::numeric_limits<Ns>::max();
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::kernel && event.end_ns > marks[0].step.start_ns)
      first_kernel_ns = std::min(first_kernel_ns, event.start_ns);
  }
  return first_kernel_ns != std::numeric_limits<Ns>::max() &&
         first_kernel_ns >= marks[0].step.end_ns;
}

// Devices that run one step at the same time each mark it.
std::vector<StepMark> joined_across_devices(std::vector<StepMark> marks) {
  sort_marks(marks);
  std::vector<StepMark> joined;
  std::map<std::string, std::size_t> latest;
  for (StepMark& mark : marks) {
    const auto same = latest.find(mark.name);
    if (same != latest.end() && mark.step.start_ns < joined[same->second].step.end_ns) {
      Ns& end = joined[same->second].step.end_ns;
      end = std::max(end, mark.step.end_ns);
    } else {
      latest[mark.name] = joined.size();
      joined.push_back(std::move(mark));
    }
  }
  return joined;
}

bool matches(std::string_view name, std::string_view wanted) {
  if (name == wanted || range_stem(name) == wanted) return true;
  return wanted.ends_with('*') && name.starts_with(wanted.substr(0, wanted.size() - 1));
}

std::vector<StepMark> named_ranges(Trace& trace, std::vector<StepMark> marks,
                                   const std::string& wanted) {
  std::erase_if(marks, [&](const StepMark& mark) { return !matches(mark.name, wanted); });
  std::vector<bool> chosen(trace.names.size());
  for (NameId id = 0; id < chosen.size(); ++id) chosen[id] = matches(trace.names[id], wanted);
  for (std::size_t i = 0; i < trace.events.size(); ++i) {
    Event& event = trace.events[i];
    if (!chosen[event.name] || event.kind != EventKind::span) continue;
    // A range that stands for the step is no evidence of what happened between its parts.
    const bool has_parts = i + 1 < trace.events.size() &&
                           trace.events[i + 1].track == event.track &&
                           trace.events[i + 1].start_ns < event.end_ns;
    if (has_parts && event.category == Category::host_ops) event.category = Category::group;
    marks.push_back({{event.start_ns, event.end_ns, event.track}, trace.names[event.name], false});
  }
  if (!marks.empty()) return marks;

  std::vector<std::string> names;
  for (const RepeatingRange& range : repeating_ranges(trace)) names.push_back(range.name);
  throw NoSuchStep(names.empty() ? fmt::format("no host range is named '{}'", wanted)
                                 : fmt::format("no host range is named '{}'; these repeat: {}",
                                               wanted, join(names, ", ")));
}

// A trace of ours has a warm-up, measured steps and a traced pass. Each range takes the phase of
// the step that it lies in, and is numbered within that phase.
void take_phases(std::vector<StepMark>& ranges, const std::vector<StepMark>& marks) {
  std::vector<Step> steps;
  steps.reserve(marks.size());
  for (const StepMark& mark : marks) steps.push_back(mark.step);
  if (std::ranges::count(steps, Phase::measured, &Step::phase) == std::ssize(steps)) return;
  std::ranges::stable_sort(steps, {}, &Step::start_ns);
  std::map<Phase, std::int64_t> counts;
  for (StepMark& range : ranges) {
    if (range.numbered) continue;
    const Step* around = step_at(steps, range.step.start_ns);
    range.step.phase = around != nullptr ? around->phase : Phase::warmup;
    range.step.index = counts[range.step.phase]++;
    range.numbered = true;
  }
}

std::set<std::size_t> processes_of_steps(const Trace& trace, std::span<const ThreadFacts> facts) {
  std::set<std::size_t> processes;
  for (const Step& step : trace.steps) processes.insert(facts[step.track].process);
  return processes;
}

}  // namespace

void choose_steps(TraceFile& file, StepMarks marks, std::optional<TrackId> main_track,
                  const ReadOptions& options) {
  Trace& trace = file.trace;
  std::vector<StepMark> chosen;
  if (!options.step_name.empty()) {
    file.source.steps_from = "named";
    chosen = outermost(named_ranges(trace, marks.host, options.step_name));
    take_phases(chosen, marks.host);
    // A range inside a batched step is one call.
    if (std::ranges::none_of(marks.host, [&](const StepMark& mark) {
          return matches(mark.name, options.step_name);
        })) {
      trace.calls_per_step = 1;
    }
    trace.warmup_calls = 0;
  } else if (!marks.host.empty() && !is_lone_launch(trace, marks.host)) {
    file.source.steps_from = "marks";
    chosen = steps_among(std::move(marks.host));
  } else {
    file.source.steps_from = marks.device.empty() ? "whole_trace" : "device_marks";
    chosen = joined_across_devices(std::move(marks.device));
    if (chosen.empty() && !trace.events.empty()) {
      const Step whole{std::ranges::min(trace.events, {}, &Event::start_ns).start_ns,
                       std::ranges::max(trace.events, {}, &Event::end_ns).end_ns};
      chosen.push_back({whole, "whole trace", false});
    }
    if (!chosen.empty() && !main_track) main_track = trace.add_track({"host", TrackRole::step});
    for (StepMark& mark : chosen) mark.step.track = *main_track;
  }

  trace.steps.clear();
  file.step_names.clear();
  for (StepMark& mark : chosen) {
    if (!mark.numbered) mark.step.index = std::ssize(trace.steps);
    trace.steps.push_back(mark.step);
    file.step_names.push_back(std::move(mark.name));
  }
}

std::optional<TrackId> main_thread(const Trace& trace, std::span<const ThreadFacts> facts) {
  const auto merit = [&](TrackId id) {
    return std::tuple{facts[id].looks_main, facts[id].works, facts[id].events};
  };
  std::optional<TrackId> best;
  for (TrackId id = 0; id < facts.size(); ++id) {
    if (trace.tracks[id].role != TrackRole::worker || facts[id].events == 0) continue;
    if (!best || merit(id) > merit(*best)) best = id;
  }
  return best;
}

void assign_roles(Trace& trace, std::span<const ThreadFacts> facts, bool one_process) {
  for (const Step& step : trace.steps) trace.tracks[step.track].role = TrackRole::step;
  const std::set<std::size_t> processes = processes_of_steps(trace, facts);
  for (TrackId id = 0; id < facts.size(); ++id) {
    if (trace.tracks[id].role != TrackRole::worker) continue;
    const bool foreign =
        one_process && !facts[id].serves_any && !processes.contains(facts[id].process);
    if (foreign || facts[id].feeds_input || !facts[id].works) {
      trace.tracks[id].role = TrackRole::background;
    }
  }
}

void assign_roles(TraceFile& file, std::span<const ThreadFacts> facts) {
  const TraceSource& source = file.source;
  // TensorFlow and MXNet show one process as several.
  const bool one_process = (source.steps_from == "marks" || source.steps_from == "named") &&
                           source.format != "tf1_timeline" && source.format != "xplane" &&
                           source.format != "mxnet";
  assign_roles(file.trace, facts, one_process);
  const std::size_t processes = processes_of_steps(file.trace, facts).size();
  if (!one_process || processes < 2) return;
  file.source.warnings.push_back(fmt::format(
      "{} processes mark steps, and nothing says which device belongs to which, so their steps "
      "and devices are pooled. Give each process a file of its own, or a name such as 'rank 1'",
      processes));
}

}  // namespace stepbench::formats
