#include "stepbench/harness/loop/loop_window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "stepbench/harness/timing/recording.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench {
namespace {

constexpr std::int64_t never_measured = 2;  // a loop's first steps compile and fill caches
constexpr std::int64_t fewest_measured = 5;

std::int64_t first_measured(StepWindow window, std::int64_t trace_cap_bytes) {
  const auto [first, last] = window;
  const auto most = static_cast<std::int64_t>(TraceBudget{trace_cap_bytes}.steps / 4);
  if (first < 0 || last < first || last - first >= most) {
    throw InputError(fmt::format(
        "steps {} to {}: expected 0 <= first <= last, and at most {} steps", first, last, most));
  }
  return std::max(never_measured, first - 1 - std::max(last - first + 1, fewest_measured));
}

}  // namespace

LoopWindow::LoopWindow(StepWindow window, std::int64_t trace_cap_bytes)
    : window_{window}, first_measured_{first_measured(window, trace_cap_bytes)} {}

Phase LoopWindow::phase_of(std::int64_t index) const {
  if (index >= window_.first) return Phase::traced;
  return index >= first_measured_ && !traced_from(index) ? Phase::measured : Phase::warmup;
}

void LoopWindow::add_times(const std::map<std::int64_t, double>& times_ns, std::int64_t steps,
                           Measurement& measurement) const {
  const auto times_of = [&](std::int64_t from, std::int64_t until) {
    std::vector<double> times;
    for (auto at = times_ns.lower_bound(from); at != times_ns.end() && at->first < until; ++at)
      times.push_back(at->second);
    return times;
  };
  const auto [first, last] = window_;
  const std::vector<double>& traced = measurement.traced_samples_ns = times_of(first, steps);
  if (!closed_at(steps)) {
    measurement.notes.push_back(
        fmt::format("The loop ended after {} steps, before its window of {} to {} {}.", steps,
                    first, last, traced.empty() ? "opened" : "closed"));
  }

  // The samples are the steps in [from, until).
  std::int64_t from = first_measured_;
  std::int64_t until = first - 1;
  if (traced.empty() && steps <= first_measured_) {
    from = std::min(never_measured, std::max<std::int64_t>(steps - 1, 0));
    until = steps;
  } else if (!traced.empty() && until - from < 3) {
    from = first;
    until = steps;
    measurement.samples_are_traced = true;
    measurement.notes.emplace_back(
        "The window leaves no room for untraced steps before it, so the step time includes the "
        "tracers' cost. Open it at step 10 or later.");
  } else if (!traced.empty()) {
    measurement.notes.push_back(fmt::format(
        "The ledger is of steps {} to {}; the step time is of steps {} to {}, untraced.", first,
        steps - 1, from, until - 1));
  }
  measurement.samples_ns = times_of(from, std::min(until, steps));
  measurement.trace->warmup_calls = measurement.warmup.calls = from;
  measurement.warmup.samples_ns = times_of(0, from);
  measurement.steps_to_trace = std::ssize(measurement.samples_ns);

  std::vector<Step>& logged = measurement.trace->steps;
  for (Step& step : logged) {
    if (step.phase != Phase::traced)
      step.phase = from <= step.index && step.index < until ? Phase::measured : Phase::warmup;
  }
  if (steps > 0) {
    measurement.first_call = {.wall_ns = times_ns.at(0),
                              .os = logged.empty() ? std::nullopt : logged.front().os};
  }
}

}  // namespace stepbench
