#include "stepbench/ledger/breakdown/breakdown.hpp"

#include <algorithm>
#include <functional>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/breakdown/basis.hpp"
#include "stepbench/ledger/breakdown/fit.hpp"
#include "stepbench/ledger/breakdown/measured_steps.hpp"
#include "stepbench/ledger/breakdown/op_times.hpp"
#include "stepbench/ledger/breakdown/share_gap.hpp"
#include "stepbench/result/step_shares.hpp"

namespace stepbench::breakdown {
namespace {

template <class Map>
void scale_all(Map& times, double factor) {
  for (auto& [key, time] : times) time *= factor;
}

void scale_steps(ReplayedSteps& steps, double factor) {
  scale_all(steps.traced, factor);
  scale_all(steps.replayed, factor);
  scale_all(steps.ops, factor);
  scale_all(steps.spans, factor);
  scale_all(steps.path.parts, factor);
  steps.sampler_ns *= factor;
  for (RemovedCost& cost : steps.removed) {
    cost.step_ns *= factor;
    cost.events *= factor;
  }
}

Targets targets_of(const Trace& trace, const ReplayedSteps& steps,
                   const std::optional<MeasuredSteps>& measured, const Result& result) {
  Targets targets{served_ns(result)};
  if (!measured) return targets;
  for (const Category row : ledger_rows) {
    (targets.spans_ns ? *targets.spans_ns : targets.spans_ns.emplace())[row] =
        targets.step_ns * measured->spans_ns[row] / measured->wall_ns;
  }
  if (measured->input_share) targets.input_ns = targets.step_ns * *measured->input_share;
  const std::optional<ThreadUse> traced =
      thread_use_in(trace, Phase::traced, result.calls_per_sample);
  if (!result.thread_use || !traced) return targets;
  // Without records of context switches, the cells hold only the time off the CPU in no event.
  const auto target = [&](CpuState state, double ThreadUse::* time) {
    const double measured_ns = *result.thread_use.*time;
    if (trace.observed[Category::preempted]) return std::min(measured_ns, targets.step_ns);
    const double held_ns =
        sum_of(steps.traced, [&](const Cell& cell) { return cell.state == state; });
    return std::min(measured_ns * share_or_zero(held_ns, *traced.*time), targets.step_ns);
  };
  targets.blocked_ns = target(CpuState::blocked, &ThreadUse::blocked_ns);
  targets.preempted_ns = target(CpuState::preempted, &ThreadUse::preempted_ns);
  return targets;
}

// An op within a fetch is in the row `input`. A pipeline's own thread changes as that whole row
// did.
double factor_of(const OpTimes& factors, const std::string& name, Category row, double of_input) {
  for (const Category listed : {row, Category::input}) {
    if (const auto found = factors.find({name, listed, false}); found != factors.end())
      return found->second;
  }
  return factors.contains({name, row, true}) ? of_input : 1;
}

// Each part changes as its op did, and the time outside ops on the step's thread takes the rest.
CriticalPath path_of(const PathTotals& totals, const OpTimes& factors, double input_factor,
                     double step_ns) {
  constexpr std::size_t most_listed = 12;
  CriticalPath path{.inferred = totals.inferred};
  double in_events_ns = 0;
  double outside_ns = 0;
  for (const auto& [key, time_ns] : totals.parts) {
    const auto& [name, row, place] = key;
    path.parts.push_back({name, row, place, time_ns * factor_of(factors, name, row, input_factor)});
    (name.empty() ? outside_ns : in_events_ns) += path.parts.back().step_ns;
  }
  const bool rest_fits = outside_ns > 0 && in_events_ns <= step_ns;
  for (PathPart& part : path.parts) {
    part.step_ns *= !rest_fits          ? share_or_zero(step_ns, in_events_ns + outside_ns)
                    : part.name.empty() ? (step_ns - in_events_ns) / outside_ns
                                        : 1;
    (part.place == "step"     ? path.step_thread_ns
     : part.place == "device" ? path.device_ns
                              : path.workers_ns) += part.step_ns;
  }
  std::ranges::stable_sort(path.parts, std::greater{}, &PathPart::step_ns);
  path.parts.resize(std::min(path.parts.size(), most_listed));
  return path;
}

// At loop pace the traced steps do not hold all of their period: the device also works between
// them, and after them where the host ran far ahead. Without a trace of the device, that time is a
// wait.
void fill_period(const Result& result, Cells& replayed) {
  const double missing_ns = served_ns(result) - sum_of(replayed, [](const Cell&) { return true; });
  if (!runs_ahead(result) || missing_ns <= 0) return;
  if (!result.device_diagnosis) {
    replayed[{.state = CpuState::blocked, .row = Category::wait}] += missing_ns;
    return;
  }
  const auto on_device = [](const Cell& cell) {
    return cell.row == Category::device_ops || cell.row == Category::collective;
  };
  const Ns within_ns = device_busy_in_steps_ns(result);
  const auto& launched = result.device_diagnosis->launched;
  const double outside_ns =
      launched ? per_step(result, static_cast<double>(launched->busy_ns - within_ns)) : missing_ns;
  const double added_ns = std::clamp(outside_ns, 0.0, missing_ns);
  const double device_ns = sum_of(replayed, on_device);
  if (device_ns <= 0) replayed[{.row = Category::device_ops}] = added_ns;
  for (auto& [cell, time_ns] : replayed)
    time_ns *= on_device(cell) ? 1 + share_or_zero(added_ns, device_ns) : 1;
}

Correction add_corrected(const Trace& trace, ReplayedSteps steps, Result& result) {
  share_gap(result, steps);
  scale_steps(steps, per_step(result, 1));
  fill_period(result, steps.replayed);
  const bool timed = served_ns(result) > 0;
  const std::optional<MeasuredSteps> measured =
      timed && !runs_ahead(result) ? measured_steps(trace) : std::nullopt;
  const Cells fitted =
      timed ? fit(steps.replayed, steps.traced, targets_of(trace, steps, measured, result))
            : steps.replayed;
  result.breakdown_basis = basis_of(trace, steps, fitted, result);
  for (const Category row : ledger_rows) {
    const double time_ns = sum_of(fitted, [&](const Cell& cell) { return cell.row == row; });
    if (result.ledger_ns[row] || time_ns > 0) result.breakdown_ns[row] = time_ns;
    if (!measured || row == Category::unattributed) continue;
    if (measured->spans_ns[row] > 0 || (row == Category::input && measured->input_share))
      result.breakdown_basis.measured_rows.push_back(row);
  }
  const OpTimes factors = set_step_times(steps, fitted, measured, result);
  const auto is_input = [](const Cell& cell) { return cell.row == Category::input; };
  const double input_factor =
      share_or_zero(sum_of(fitted, is_input), sum_of(steps.replayed, is_input));
  result.critical_path = path_of(steps.path, factors, input_factor, total_ns(result.breakdown_ns));
  if (result.thread_use && trace.one_cpu) {
    result.thread_use->yielded_ns = sum_of(fitted, [](const Cell& cell) {
      return cell.state == CpuState::preempted && cell.row != Category::preempted;
    });
  }
  complete_breakdown(result);
  Correction correction{std::move(steps.savings)};
  for (const auto& [cell, time_ns] : fitted)
    correction.in_events_ns[cell.row] += cell.sampled ? 0 : time_ns;
  return correction;
}

void add_as_traced(const Trace& trace, Result& result) {
  derive_breakdown(result);
  const std::vector<Step> steps = counted_steps(trace, result);
  PathTotals path = path_as_traced(trace, steps);
  double path_ns = 0;
  for (const auto& [key, time_ns] : path.parts) path_ns += time_ns;
  if (path_ns <= 0) return;
  const Ns untraced_ns = result.source ? result.source->outside_timeline_ns.value_or(0) : 0;
  const double outside_ns = per_step(result, static_cast<double>(untraced_ns));
  scale_all(path.parts, (work_step_ns(result) - outside_ns) / path_ns);
  if (outside_ns > 0) path.parts[{"", Category::unattributed, "step"}] += outside_ns;
  result.critical_path = path_of(path, {}, 1, work_step_ns(result));
}

void add_thread_use(const Trace& trace, const Peaks& peaks, Result& result) {
  if (runs_ahead(result)) return;
  result.thread_use = thread_use_in(trace, Phase::measured, result.calls_per_sample);
  if (!result.thread_use) return;
  ThreadUse& use = *result.thread_use;
  if (use.page_faults >= 1 && peaks.page_fault_ns != nullptr && !result.source)
    use.page_faults_ns = use.page_faults * peaks.page_fault_ns();
  if (const auto traced = thread_use_in(trace, Phase::traced, result.calls_per_sample)) {
    const double traced_ns = per_step(result, static_cast<double>(total_ns(result.ledger_ns)));
    const double gil_ns = traced_ns * share_waiting_for_gil(trace, ledger_steps(trace));
    use.gil_wait_ns = use.blocked_ns * std::min(share_or_zero(gil_ns, traced->blocked_ns), 1.0);
  }
}

}  // namespace

std::optional<Correction> add_breakdown(const Trace& trace, std::optional<ReplayedSteps> replayed,
                                        const Peaks& peaks, Result& result) {
  if (result.steps.empty()) return std::nullopt;
  add_thread_use(trace, peaks, result);
  if (replayed) return add_corrected(trace, std::move(*replayed), result);
  add_as_traced(trace, result);
  return std::nullopt;
}

}  // namespace stepbench::breakdown
