#include "stepbench/ledger/prediction/window.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/prediction/refused.hpp"
#include "stepbench/stats/series.hpp"

namespace stepbench::prediction {
namespace {

// A profiler that starts with the program has its set-up in the first step.
void drop_slow_first_step(std::vector<Step>& steps) {
  if (steps.size() < 3) return;
  const Step& longest_other =
      *std::ranges::max_element(std::span{steps}.subspan(1), {}, &Step::wall_ns);
  if (2 * steps.front().wall_ns() > 3 * longest_other.wall_ns()) steps.erase(steps.begin());
}

void include_gaps(const Result& result, std::vector<Step>& steps) {
  const auto& between = result.between_steps;
  if (between && between->mostly_one_stretch() && between->share > 0.01) return;
  for (std::size_t i = 1; i < steps.size(); ++i) steps[i - 1].end_ns = steps[i].start_ns;
  // The last step has no gap after it, and so would be too short.
  if (between && between->share > 0.01 && steps.size() > 1) steps.pop_back();
}

std::size_t period_in_steps(const Result& result) {
  if (result.update) return static_cast<std::size_t>(result.update->steps);
  return result.periodic_costs.empty()
             ? 1
             : std::max<std::int64_t>(result.periodic_costs.front().period, 1);
}

// By track: the start of the first work that was launched at `time` or later. A stream runs its
// work in order, so all that follows was launched later too.
std::vector<Ns> first_launched_from(const Trace& trace, Ns time) {
  std::uint32_t highest = 0;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::span && event.start_ns < time)
      highest = std::max(highest, event.correlation);
  }
  // Ids mostly rise with time, so few need to be remembered.
  std::unordered_set<std::uint32_t> later;
  std::vector<Ns> starts(trace.tracks.size(), std::numeric_limits<Ns>::max());
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::span && event.start_ns >= time && event.correlation != 0 &&
        event.correlation <= highest)
      later.insert(event.correlation);
  }
  for (const Event& event : trace.events) {
    if (trace.tracks[event.track].role != TrackRole::device || event.start_ns < time) continue;
    if (event.correlation == 0 || event.correlation > highest || later.contains(event.correlation))
      starts[event.track] = std::min(starts[event.track], event.start_ns);
  }
  return starts;
}

}  // namespace

std::vector<Step> steady_steps(const Trace& trace, const Result& result) {
  std::vector<Step> steps = counted_steps(trace, result);
  if (steps.empty()) throw Refused("the trace holds no step");
  const TrackId track = steps.front().track;
  if (trace.tracks[track].role == TrackRole::device)
    throw Refused("the steps are marked on the device alone; name the host's with --step");
  const bool of_several_threads =
      std::erase_if(steps, [&](const Step& step) { return step.track != track; }) > 0;
  if (result.source && result.source->format != "stepbench") {
    if (of_several_threads && result.device)
      throw Refused(
          "several threads run steps and share the device, and a replay follows only one");
    drop_slow_first_step(steps);
    include_gaps(result, steps);
  }
  return steps;
}

std::span<const Step> undisturbed_steps(const Result& result, std::span<const Step> steps) {
  if (std::ranges::any_of(steps, &Step::resumed)) return steps;
  std::vector<double> lost_ns;
  double total_ns = 0;
  for (const Step& step : steps) {
    lost_ns.push_back(step.os ? static_cast<double>(step.os->preempted_ns) : 0);
    total_ns += static_cast<double>(step.wall_ns());
  }
  // A stall counts if it alone raises the mean step by 1%.
  const double most_ns = stats::median(lost_ns) + 0.01 * total_ns;
  std::span<const Step> longest;
  for (std::size_t first = 0, i = 0; i < steps.size(); ++i) {
    if (lost_ns[i] > most_ns)
      first = i + 1;
    else if (i + 1 - first > longest.size())
      longest = steps.subspan(first, i + 1 - first);
  }
  const bool is_enough =
      3 * longest.size() >= steps.size() && longest.size() >= period_in_steps(result);
  return is_enough ? longest : steps;
}

std::span<const Step> typical_steps(const Trace& trace, const Result& result,
                                    std::span<const Step> steps, std::size_t events, bool last) {
  constexpr std::size_t most_steps = 1000;
  std::vector<std::size_t> firsts;  // a step that was paused is several pieces
  std::vector<double> sums_ns{0};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (i == 0 || !steps[i].resumed) {
      firsts.push_back(i);
      sums_ns.push_back(sums_ns.back());
    }
    sums_ns.back() += static_cast<double>(steps[i].wall_ns());
  }
  const std::size_t total = firsts.size();
  firsts.push_back(steps.size());

  const auto miss_of = [&](std::size_t first, std::size_t count) {
    const double wanted_ns =
        sums_ns.back() * static_cast<double>(count) / static_cast<double>(total);
    return std::abs(sums_ns[first + count] - sums_ns[first] - wanted_ns) / std::max(wanted_ns, 1.0);
  };
  const std::size_t fitting = std::clamp<std::size_t>(
      events * total / std::max<std::size_t>(trace.events.size(), 1), 1, most_steps);
  const std::size_t period = period_in_steps(result);
  const std::size_t unit = period <= std::min(total, 16 * fitting) ? period : 1;
  const std::size_t most = std::max(std::min(total, 8 * fitting) / unit, std::size_t{1}) * unit;

  // Where the steps differ much, no few of them stand for all.
  for (std::size_t count = std::clamp(fitting / unit * unit, unit, most);;
       count = std::min(2 * count, most)) {
    std::size_t best = total - count;
    for (std::size_t first = best; !last && first-- > 0;) {
      if (miss_of(first, count) < miss_of(best, count)) best = first;
    }
    if (count == most || miss_of(best, count) <= (last ? 0.02 : 0.01))
      return steps.subspan(firsts[best], firsts[best + count] - firsts[best]);
  }
}

Trace window_of(const Trace& trace, std::span<const Step> steps) {
  const Ns start_ns = steps.front().start_ns;
  const Ns end_ns = steps.back().end_ns;
  Trace window{.names = trace.names,
               .tracks = trace.tracks,
               .steps = {steps.begin(), steps.end()},
               .calls_per_step = trace.calls_per_step,
               .details = trace.details,
               .costs = trace.costs,
               .one_cpu = trace.one_cpu,
               .stacks = trace.stacks,
               .samples = trace.samples,
               .observed = trace.observed};
  for (TrackId id = 0; id < window.tracks.size(); ++id) {
    if (window.tracks[id].role == TrackRole::step && id != steps.front().track)
      window.tracks[id].role = TrackRole::background;
  }
  const std::vector<Ns> too_late = first_launched_from(trace, end_ns);
  for (Event event : trace.events) {
    const TrackRole role = window.tracks[event.track].role;
    const bool on_device = role == TrackRole::device;
    if (event.start_ns >= (on_device ? too_late[event.track] : end_ns) ||
        (event.start_ns < start_ns && event.end_ns <= start_ns))
      continue;
    if (on_device ? event.kind == EventKind::span
                  : role == TrackRole::background && event.correlation == 0)
      continue;
    if (event.start_ns < start_ns) event.correlation = 0;  // it is no launch of these steps
    event.start_ns = std::max(event.start_ns, start_ns);
    if (!on_device) event.end_ns = std::min(event.end_ns, end_ns);
    window.events.push_back(event);
  }
  for (const Link& link : trace.links) {
    if (start_ns <= (is_wait(link.kind) ? link.to_ns : link.from_ns) && link.to_ns <= end_ns)
      window.links.push_back(link);
  }
  // The counters that describe the whole run come once, at any time.
  std::vector<bool> kept(trace.names.size());
  for (auto sample = trace.counters.rbegin(); sample != trace.counters.rend(); ++sample) {
    if (!kept[sample->name]) window.counters.push_back(*sample);
    kept[sample->name] = true;
  }
  return window;
}

}  // namespace stepbench::prediction
