#include <algorithm>

#include "stepbench/trace/activity.hpp"
#include "stepbench/tracers/formats/finishing.hpp"
#include "stepbench/tracers/formats/limits.hpp"
#include "stepbench/tracers/record/recorded_trace.hpp"
#include "stepbench/tracers/sampler/code_map.hpp"

namespace stepbench::record {
namespace {

void choose_recorded_steps(const LogContents& log, const std::string& step_name,
                           Recording& recording) {
  TraceFile& file = recording.file;
  try {
    if (!step_name.empty()) formats::choose_steps(file, {}, 0, {.step_name = step_name});
  } catch (const formats::BadTrace& error) {
    // Do not fail on a wrong step name: the user would have to run the program again.
    recording.notes.push_back(std::string{"--step was ignored: "} + error.what() + ".");
  }
  // A step that was not recorded throughout would have a wrong ledger.
  std::vector<Step> whole;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < file.trace.steps.size(); ++i) {
    const Step& step = file.trace.steps[i];
    const auto stretch =
        std::ranges::lower_bound(log.recording, step.end_ns, {}, &std::pair<Ns, Ns>::second);
    if (stretch == log.recording.end() || step.start_ns < stretch->first) {
      ++file.trace.quality["steps_cut_by_pause"];
      continue;
    }
    whole.push_back(step);
    names.push_back(std::move(file.step_names[i]));
  }
  file.trace.steps = std::move(whole);
  file.step_names = std::move(names);
  if (!file.trace.steps.empty()) return;

  file.source.steps_from = log.recording.size() == 1 ? "whole_trace" : "marks";
  for (const auto& [start, end] : log.recording) {
    file.trace.steps.push_back(
        {.start_ns = start, .end_ns = end, .index = std::ssize(file.step_names)});
    file.step_names.emplace_back("recording");
  }
}

void assign_recorded_roles(const LogContents& log, TraceFile& file) {
  std::map<std::int64_t, std::size_t> processes;
  for (const auto& [id, thread] : file.trace.activity->threads) processes[id] = thread.process;
  for (const Range& range : log.ranges)
    processes[range.thread] = processes[-range.thread] = range.process;
  std::vector<formats::ThreadFacts> facts;
  facts.reserve(file.trace.tracks.size());
  // TensorFlow's and JAX's profilers give threads numbers of their own. Those belong to the steps'
  // process, and their reader has already told workers from input threads.
  const std::vector<Track>& tracks = file.trace.tracks;
  const std::size_t of_steps =
      file.trace.steps.empty() ? 0 : processes[tracks[file.trace.steps.front().track].id];
  for (const Track& track : tracks) {
    const auto known = processes.find(track.id);
    facts.push_back(
        {.process = known == processes.end() ? of_steps : known->second, .works = true});
  }
  for (const Event& event : file.trace.events) {
    facts[event.track].feeds_input |=
        event.category == Category::input && processes.contains(tracks[event.track].id);
  }
  // oneDNN's ranges on those workers would show the same work again, and without its layers.
  const auto renumbered = [&](const Track& track) {
    return track.role == TrackRole::worker && !processes.contains(track.id);
  };
  if (std::ranges::any_of(tracks, renumbered)) {
    for (TrackId id = 0; id < tracks.size(); ++id) facts[id].works = renumbered(tracks[id]);
  }
  formats::assign_roles(file.trace, facts,
                        file.source.steps_from == "named" || !file.trace.costs.empty());
}

void add_absences(Trace& trace) {
  const Activity& activity = *trace.activity;
  if (!activity.refused.empty() || !activity.switches_whole) return;
  trace.observed[Category::wait] = trace.observed[Category::preempted] = true;
  std::map<std::int64_t, std::pair<TrackId, const Activity::Switch*>> latest;
  for (const Step& step : trace.steps) latest[trace.tracks[step.track].id] = {step.track, nullptr};
  for (const Activity::Switch& change : activity.switches) {
    const auto found = latest.find(change.thread);
    if (found == latest.end()) continue;
    const Activity::Switch* before = std::exchange(found->second.second, &change);
    if (before == nullptr || change.state != Activity::State::running) continue;
    const bool blocked = before->state == Activity::State::blocked;
    if (!blocked && before->state != Activity::State::preempted) continue;
    trace.events.push_back(
        {before->time_ns, change.time_ns, trace.names.intern(blocked ? "blocked" : "preempted"),
         found->second.first, blocked ? Category::wait : Category::preempted, EventKind::off_cpu});
  }
}

CodeSite site_of_stack(const StackTable& stacks, StackId stack) {
  CodeSite site;
  for (const FrameId frame : stacks.frames_of(stack)) {
    const std::string library{stacks.frame(frame).file};
    const auto kind = library.starts_with("python") ? sampler::LibraryKind::interpreter
                                                    : sampler::kind_of_library(library);
    if (site.library.empty()) site.library = library;
    if (kind == sampler::LibraryKind::runtime || library == "[kernel]" || library == "[vdso]")
      continue;
    if (library != site.library) site.called_from = library;
    site.row = sampler::row_of(kind);
    break;
  }
  return site;
}

// Keeps the samples of the steps' thread, by which the ledger divides the time outside every range.
void add_samples(Trace& trace) {
  const Activity& activity = *trace.activity;
  if (trace.steps.empty()) return;
  Samples samples{.thread_id = trace.tracks[trace.steps.front().track].id,
                  .period_ns = activity.period_ns,
                  .refused = activity.refused};
  std::map<std::tuple<std::string, std::string, Category>, std::uint32_t> known;
  for (const Activity::Sample& sample : activity.samples) {
    if (sample.thread != samples.thread_id) continue;
    CodeSite site = site_of_stack(trace.stacks, sample.stack);
    samples.interpreter |= site.row == Category::python;
    const auto [entry, added] =
        known.try_emplace({site.library, site.called_from, site.row}, known.size());
    if (added) samples.sites.push_back(std::move(site));
    samples.code.push_back({sample.time_ns, entry->second});
  }
  trace.samples = std::make_shared<const Samples>(std::move(samples));
}

}  // namespace

void finish_recording(const LogContents& log, const std::string& step_name, Recording& recording) {
  Trace& trace = recording.file.trace;
  recording.file.source.format = "record";
  formats::sort_events(trace);
  formats::resolve_nesting(trace, false);
  choose_recorded_steps(log, step_name, recording);
  assign_recorded_roles(log, recording.file);
  add_absences(trace);
  add_samples(trace);
  formats::sort_events(trace);
  if (log.dropped > 0) {
    recording.notes.emplace_back(
        "The log of ranges filled up, and the recording ends there. Raise --trace-cap.");
  }
}

}  // namespace stepbench::record
