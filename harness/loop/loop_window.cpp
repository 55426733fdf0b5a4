#include "stepbench/harness/loop/loop_window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "stepbench/harness/loop/lone_steps.hpp"
#include "stepbench/harness/timing/recording.hpp"
#include "stepbench/ledger/figures/periods.hpp"
#include "stepbench/stats/steady_state.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench {
namespace {

constexpr std::int64_t never_measured = 2;  // a loop's first steps compile and fill caches
constexpr std::int64_t fewest_measured = 5;
constexpr std::int64_t lead_in = 40;
// A window that waits for the warm-up opens by this step, and moves no more after this time.
constexpr std::int64_t latest_opening = 2000;
constexpr double longest_wait_ns = 60e9;

std::int64_t length_of(StepWindow window) { return window.last - window.first + 1; }

bool holds(StepWindow window, std::int64_t index) {
  return window.first <= index && index <= window.last;
}

// Without the step in which the tracers set themselves up, and without steps long before. A slow
// step that the window `awaited` again counts as measured, so that it is named.
std::vector<TimedStep> steps_near(const LoopTimes& times_ns, StepWindow samples, StepWindow traced,
                                  std::optional<std::int64_t> awaited, const Trace& trace) {
  const std::int64_t first =
      std::min({samples.first, traced.first, awaited.value_or(traced.first)});
  std::map<std::int64_t, double> preempted_ns;
  for (const Step& piece : trace.steps) {
    if (piece.os) preempted_ns[piece.index] += static_cast<double>(piece.os->preempted_ns);
  }
  std::vector<TimedStep> steps;
  for (const auto& [index, wall_ns] : times_ns) {
    if (index == traced.first - 1 || index < first - lead_in) continue;
    const Phase phase = holds(traced, index)                        ? Phase::traced
                        : holds(samples, index) || index == awaited ? Phase::measured
                                                                    : Phase::warmup;
    // A slow first call is no evaluation.
    steps.push_back(
        {index, wall_ns, preempted_ns[index], index < never_measured ? Phase::warmup : phase});
  }
  return steps;
}

// Of the settled steps up to and including `last`.
std::vector<stats::Recurrence> recurrences_up_to(const LoopTimes& times_ns, std::int64_t last) {
  std::vector<double> times;
  for (std::int64_t index = last; index >= never_measured && times_ns.contains(index); --index)
    times.push_back(times_ns.at(index));
  std::ranges::reverse(times);
  return stats::find_recurrences(
      stats::Series{times}.subspan(stats::find_steady_state(times).from));
}

// Of the costs of which one more or less moves the mean of `steps` steps by over half a percent.
std::int64_t period_to_cover(std::vector<stats::Recurrence> costs, std::int64_t steps,
                             double step_ns) {
  std::erase_if(costs, [&](const stats::Recurrence& cost) {
    return std::abs(cost.extra) < 0.005 * static_cast<double>(steps) * step_ns;
  });
  return static_cast<std::int64_t>(stats::common_period(costs));
}

// Adds earlier steps to `samples` until they hold whole periods. Where there are too few of those,
// it takes one period less.
StepWindow back_to_whole_periods(StepWindow samples, const std::vector<stats::Recurrence>& costs,
                                 const LoopTimes& times_ns) {
  if (costs.empty()) return samples;
  const double step_ns = std::min(times_ns.at(samples.last), times_ns.at(samples.last - 1));
  const std::int64_t period = period_to_cover(costs, length_of(samples), step_ns);
  if (period == 1) return samples;
  const std::int64_t first =
      samples.last + 1 - stats::round_up_to_periods(length_of(samples), period);
  return {first >= never_measured && times_ns.contains(first) ? first : first + period,
          samples.last};
}

// Any machine stalls for a few milliseconds now and then.
bool may_recur(stats::Series times) {
  const auto stall = stats::find_open_stall(times, never_measured);
  return stall && stall->extra > 10e6;
}

}  // namespace

LoopWindow::LoopWindow(StepWindow window, std::int64_t trace_cap_bytes) {
  const auto [first, last] = window;
  const auto most = static_cast<std::int64_t>(TraceBudget{trace_cap_bytes}.steps / 4);
  if (first < 0 || last < first)
    throw InputError(fmt::format("steps {} to {}: expected 0 <= first <= last", first, last));
  shortened_ = last - first >= most;
  place({first, shortened_ ? first + most - 1 : last});
}

LoopWindow::LoopWindow(const State& state)
    : traced_{std::llround(state[0]), std::llround(state[1])},
      measured_{std::llround(state[2]), std::llround(state[3])},
      moved_{state[4] != 0} {}

LoopWindow::State LoopWindow::state() const {
  return {static_cast<double>(traced_.first), static_cast<double>(traced_.last),
          static_cast<double>(measured_.first), static_cast<double>(measured_.last),
          moved_ ? 1.0 : 0.0};
}

std::size_t LoopWindow::steps_to_log() const {
  return static_cast<std::size_t>(4 * (2 * length_of(traced_) + latest_opening));
}

void LoopWindow::end_at(std::int64_t index) {
  if (measured_.first > traced_.last) place({traced_.first, index});
  traced_.last = index;
  shortened_ = true;
}

void LoopWindow::place(StepWindow window) {
  traced_ = window;
  const std::int64_t count = std::max(length_of(window), fewest_measured);
  measured_ = {std::max(never_measured, window.first - 1 - count), window.first - 2};
  // The step right after the window refills the caches that stopping the tracers emptied.
  if (length_of(measured_) < 3) measured_ = {window.last + 2, window.last + 1 + count};
}

Phase LoopWindow::phase_of(std::int64_t index) const {
  if (holds(traced_, index)) return Phase::traced;
  return holds(measured_, index) ? Phase::measured : Phase::warmup;
}

bool LoopWindow::timed(std::int64_t index) const {
  return moved_ || index < calls_always_timed ||
         index >= std::min(measured_.first, traced_.first) - lead_in;
}

bool LoopWindow::wait_for_warmup(const LoopTimes& times_ns, double precision,
                                 std::optional<std::int64_t> total_steps) {
  std::vector<double> times;
  for (const auto& [index, wall_ns] : times_ns) times.push_back(wall_ns);
  // A slow decay has only begun by now, so look for a smaller change than the one that matters.
  const stats::SteadyState state = stats::judge_measured(
      times, std::min(times.size(), static_cast<std::size_t>(length_of(measured_))), precision / 2);
  const bool settled = state.shape != stats::Shape::falling &&
                       static_cast<std::int64_t>(state.from) <= measured_.first;
  const stats::Series later = stats::Series{times}.subspan(never_measured);
  const bool open_stall = may_recur(later);
  if (open_stall) awaited_ = never_measured + (std::ranges::max_element(later) - later.begin());
  if ((settled && !open_stall) || std::reduce(later.begin(), later.end()) > longest_wait_ns) {
    cover_period(later, total_steps);
    return false;
  }

  // It moves by more than its length, so that the measured steps are still to come.
  const std::int64_t length = length_of(traced_);
  std::int64_t first =
      std::min(traced_.first + std::max(length + 1, traced_.first / 8), latest_opening);
  if (total_steps) first = std::min(first, *total_steps - length);
  if (first <= traced_.first) return false;
  place({first, first + length - 1});
  moved_ = true;
  return true;
}

void LoopWindow::cover_period(stats::Series times, std::optional<std::int64_t> total_steps) {
  constexpr std::int64_t longest = 100;
  const std::int64_t period =
      period_to_cover(stats::find_recurrences(times), length_of(traced_), stats::median(times));
  const std::int64_t end = traced_.first + stats::round_up_to_periods(length_of(traced_), period);
  if (period <= longest && end <= total_steps.value_or(end)) traced_.last = end - 1;
}

// The steps that give the step time in a loop that ran `steps` steps. There may be none.
StepWindow LoopWindow::sampled(std::int64_t steps) const {
  if (steps > traced_.first) return {measured_.first, std::min(measured_.last, steps - 1)};
  const std::int64_t last = std::min(steps - 1, traced_.first - 2);
  if (moved_) return {std::max(never_measured, last + 1 - length_of(measured_)), last};
  if (steps > measured_.first) return {measured_.first, last};
  return {std::clamp<std::int64_t>(last, 0, never_measured), last};
}

std::string LoopWindow::note_on(StepWindow samples, std::int64_t steps) const {
  const auto [first, last] = traced_;
  std::string note;
  if (moved_) note = "The loop had not settled, so its window was moved later. ";
  if (shortened_ && steps > last) note += "The window was cut short, to bound its memory. ";
  if (steps <= last) {
    note += fmt::format("The loop ended after {} steps, before its window of {} to {} {}.", steps,
                        first, last, steps <= first ? "opened" : "closed");
    if (steps <= first && moved_)
      note += " To make it fit, give the loop's length to expect_steps.";
    if (steps <= first) return note;
    note += ' ';
  }
  note += fmt::format("The ledger is of steps {} to {}; ", first, std::min(last, steps - 1));
  if (length_of(samples) > 0) {
    return note + fmt::format("the step time is of steps {} to {}, untraced.", samples.first,
                              samples.last);
  }
  return note +
         "there is no step time, since no untraced step was timed. Open the window at step 10 or "
         "later, or let the loop go on after it.";
}

std::vector<std::int64_t> LoopWindow::add_times(const LoopTimes& times_ns, std::int64_t steps,
                                                Measurement& measurement) const {
  StepWindow samples = sampled(steps);
  if (samples.last < traced_.first) {
    const std::vector<stats::Recurrence> costs = recurrences_up_to(times_ns, samples.last);
    samples = back_to_whole_periods(samples, costs, times_ns);
    measurement.periodic_costs = as_costs(costs);
  }
  measurement.notes.push_back(note_on(samples, steps));
  Trace& trace = *measurement.trace;
  measurement.set_apart = lone_steps(steps_near(times_ns, samples, traced_, awaited_, trace));
  for (const PeriodicCost& cost : measurement.periodic_costs) {
    std::erase_if(measurement.set_apart, [&](const StepApart& step) {
      return step.wall_ns - step.usual_ns < 2 * cost.extra_ns;
    });
  }
  const auto phase_at = [&](std::int64_t index) {
    if (std::ranges::count(measurement.set_apart, index, &StepApart::index) > 0)
      return Phase::warmup;
    if (holds(traced_, index)) return Phase::traced;
    return holds(samples, index) ? Phase::measured : Phase::warmup;
  };

  Warmup& warmup = measurement.warmup;
  std::vector<std::int64_t> sampled_steps;
  for (const auto& [index, wall_ns] : times_ns) {
    const Phase phase = phase_at(index);
    if (phase == Phase::traced) measurement.traced_samples_ns.push_back(wall_ns);
    if (phase == Phase::measured) {
      measurement.samples_ns.push_back(wall_ns);
      sampled_steps.push_back(index);
    }
    const bool consecutive = index == std::ssize(warmup.samples_ns);
    if (consecutive && timed(index) && index < samples.first && !tracers_on(index))
      warmup.samples_ns.push_back(wall_ns);
  }
  trace.warmup_calls = warmup.calls = std::min(samples.first, steps);
  measurement.steps_to_trace = std::ssize(measurement.samples_ns);
  for (Step& step : trace.steps) step.phase = phase_at(step.index);

  // A first call under the tracers includes their set-up.
  if (steps == 0 || tracers_on(0)) return sampled_steps;
  const bool logged = !trace.steps.empty() && trace.steps.front().index == 0;
  measurement.first_call = {.wall_ns = times_ns.at(0),
                            .os = logged ? trace.steps.front().os : std::nullopt};
  return sampled_steps;
}

}  // namespace stepbench
