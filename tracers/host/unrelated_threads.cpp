#include "stepbench/tracers/host/unrelated_threads.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "stepbench/trace/trace_index.hpp"

namespace stepbench::host {
namespace {

struct Stretch {
  Ns start_ns;
  Ns end_ns;

  Ns length_ns() const { return end_ns - start_ns; }
};
using Stretches = std::vector<Stretch>;

// Joins spans that follow each other closely, unless a step begins between them.
Stretches bursts_of(Stretches spans, std::span<const Step> steps) {
  constexpr Ns longest_pause_ns = 50'000;
  std::ranges::sort(spans, {}, &Stretch::start_ns);
  Stretches bursts;
  Ns closing_ns = 0;  // a worker closes its span just after it has let the step end
  for (const Stretch& span : spans) {
    if (!bursts.empty() && span.start_ns < bursts.back().end_ns + longest_pause_ns) {
      Stretch& last = bursts.back();
      const auto next =
          std::ranges::lower_bound(steps, last.end_ns - closing_ns, {}, &Step::start_ns);
      if (span.start_ns < last.end_ns || next == steps.end() || next->start_ns > span.start_ns) {
        if (span.end_ns > last.end_ns) closing_ns = span.length_ns() / 10;
        last.end_ns = std::max(last.end_ns, span.end_ns);
        continue;
      }
    }
    bursts.push_back(span);
    closing_ns = span.length_ns() / 10;
  }
  return bursts;
}

// `waits` are those of the steps' thread. Only steps with a recorded wait count.
bool is_waited_for(const Stretches& bursts, const Stretches& waits, std::span<const Step> steps) {
  constexpr Ns closing_ns = 20'000;
  constexpr Ns wake_up_ns = 200'000;
  int could = 0;
  int did = 0;
  for (const Stretch& burst : bursts) {
    const Step* step = step_at(steps, burst.end_ns - closing_ns);
    if (step == nullptr) continue;
    const auto first = std::ranges::lower_bound(waits, step->start_ns, {}, &Stretch::end_ns);
    if (first == waits.end() || first->start_ns >= step->end_ns) continue;
    ++could;
    const auto wait =
        std::ranges::lower_bound(waits, burst.end_ns - closing_ns, {}, &Stretch::end_ns);
    if (wait != waits.end() && wait->end_ns < burst.end_ns + wake_up_ns &&
        wait->length_ns() > burst.length_ns() / 10)
      ++did;
  }
  return did >= 3 && 3 * did >= could;
}

double spread_of(std::vector<double> shares) {
  std::ranges::sort(shares);
  return shares[shares.size() * 3 / 4] - shares[shares.size() / 4];
}

// Whether most of their time lies within single steps, and at much the same place in each.
bool keeps_step(const Stretches& bursts, std::span<const Step> steps) {
  constexpr std::size_t fewest_steps = 8;
  Ns within_ns = 0;
  Ns across_ns = 0;
  std::map<const Step*, Stretch> covered;
  for (const Stretch& burst : bursts) {
    const auto first = std::ranges::upper_bound(steps, burst.start_ns, {}, &Step::end_ns);
    if (first == steps.end() || first->start_ns >= burst.end_ns) continue;
    const Step* step = step_at(steps, burst.start_ns + burst.length_ns() / 5);
    if (step == nullptr || step->end_ns < burst.end_ns - burst.length_ns() / 5) {
      across_ns += burst.length_ns();
      continue;
    }
    within_ns += burst.length_ns();
    covered.try_emplace(step, burst).first->second.end_ns = burst.end_ns;
  }
  if (across_ns > within_ns) return false;
  if (covered.size() < fewest_steps) return true;
  std::vector<double> starts;
  std::vector<double> ends;
  for (const auto& [step, stretch] : covered) {
    const auto wall_ns = static_cast<double>(step->wall_ns());
    starts.push_back(static_cast<double>(stretch.start_ns - step->start_ns) / wall_ns);
    ends.push_back(static_cast<double>(step->end_ns - stretch.end_ns) / wall_ns);
  }
  return std::min(spread_of(starts), spread_of(ends)) < 0.15;
}

}  // namespace

void set_unrelated_threads_apart(std::span<const TrackId> tracks, Trace& trace) {
  const std::span<const Step> steps = trace.steps;
  if (tracks.empty() || steps.empty()) return;
  // The steps of several threads overlap, so a span's place in one of them says nothing.
  const TrackId stepping = steps.front().track;
  if (std::ranges::count(steps, stepping, &Step::track) != std::ssize(steps)) return;

  std::map<TrackId, Stretches> spans;
  for (const TrackId id : tracks) spans[id] = {};
  Stretches waits;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::off_cpu && event.category == Category::wait)
      waits.push_back({event.start_ns, event.end_ns});
    const auto own = spans.find(event.track);
    if (own != spans.end() && event.category < Category::wait)
      own->second.push_back({event.start_ns, event.end_ns});
  }
  std::ranges::sort(waits, {}, &Stretch::end_ns);
  for (auto& [id, own] : spans) {
    const Stretches bursts = bursts_of(std::move(own), steps);
    if (!keeps_step(bursts, steps) && !is_waited_for(bursts, waits, steps))
      trace.tracks[id].role = TrackRole::background;
  }
}

}  // namespace stepbench::host
