#include "stepbench/ledger/breakdown/op_times.hpp"

#include <algorithm>
#include <cmath>

#include "stepbench/ledger/breakdown/fit.hpp"
#include "stepbench/result/step_shares.hpp"

namespace stepbench::breakdown {
namespace {

double time_of(const OpTimes& times, const OpTimes::key_type& key) {
  const auto found = times.find(key);
  return found == times.end() ? 0 : found->second;
}

// Replay can shrink an op's time outside input to nothing, and so change the row that it is in.
OpTimes::key_type key_of(const Op& op, const ReplayedSteps& steps) {
  const OpTimes::key_type key{op.name, op.category, op.background};
  return steps.ops.contains(key) ? key : OpTimes::key_type{op.name, Category::input, op.background};
}

// Changes the ops of a row by the same share as the row's events, the least certain ones most.
void move_ops(const std::vector<Op*>& ops, double factor, const Result& result) {
  double missing_ns = 0;
  std::vector<Movable> times;
  for (Op* op : ops) {
    missing_ns += (factor - 1) * op->step_ns;
    times.push_back({&op->step_ns, per_step(result, static_cast<double>(op->self_ns))});
  }
  spread(missing_ns, times);
}

// The spans' self times in one measured step. Names that are made anew in each step, such as
// "batch 17", differ between the passes. The traced steps' names then get the measured ones' time.
OpTimes measured_spans(const MeasuredSteps& measured, const ReplayedSteps& steps,
                       const Result& result) {
  OpTimes spans = measured.ops;
  for (auto& [key, time_ns] : spans) time_ns *= served_ns(result) / measured.wall_ns;
  for (const Category row : ledger_rows) {
    const auto only_in = [&](const OpTimes& these, const OpTimes& others) {
      OpTimes left = these;
      std::erase_if(left, [&](const auto& entry) {
        return std::get<Category>(entry.first) != row || others.contains(entry.first);
      });
      return left;
    };
    const OpTimes traced = only_in(steps.spans, spans);
    if (traced.size() < std::max<std::size_t>(result.steps.size(), 2)) continue;
    double measured_ns = 0;
    double traced_ns = 0;
    for (const auto& [key, time_ns] : only_in(spans, steps.spans)) {
      measured_ns += time_ns;
      spans.erase(key);
    }
    for (const auto& [key, time_ns] : traced) traced_ns += time_ns;
    for (const auto& [key, time_ns] : traced)
      spans[key] = measured_ns * share_or_zero(time_ns, traced_ns);
  }
  return spans;
}

void set_op_times(const ReplayedSteps& steps, const Cells& fitted,
                  const std::optional<MeasuredSteps>& measured, Result& result) {
  const OpTimes spans = measured ? measured_spans(*measured, steps, result) : OpTimes{};
  PerRow<std::vector<Op*>> of_tracers;
  for (Op& op : result.ops) {
    const OpTimes::key_type key = key_of(op, steps);
    op.step_ns = time_of(steps.ops, key);
    if (const double alone_ns = time_of(steps.spans, key); measured && alone_ns > 0) {
      // A span keeps the time that it had in the measured steps, less the share of the ops in it.
      op.step_ns *= time_of(spans, key) / alone_ns;
    } else if (!op.background && op.category != Category::group) {
      of_tracers[op.category].push_back(&op);
    }
  }
  std::vector<Op> added;
  for (const auto& [key, time_ns] : spans) {
    const auto& [name, category, background] = key;
    if (!steps.spans.contains(key))
      added.push_back(
          {.name = name, .category = category, .background = background, .step_ns = time_ns});
  }
  for (const Category row : ledger_rows) {
    const auto in_events = [&](const Cell& cell) { return cell.row == row && !cell.sampled; };
    double before_ns = sum_of(steps.replayed, in_events);
    double after_ns = sum_of(fitted, in_events);
    // The spans have had their part of the row already.
    for (const std::vector<Op>* ops : {&result.ops, &added}) {
      for (const Op& op : *ops) {
        const OpTimes::key_type key = key_of(op, steps);
        const bool span = ops == &added || steps.spans.contains(key);
        if (op.category != row || op.background || !measured || !span) continue;
        before_ns -= time_of(steps.ops, key);
        after_ns -= op.step_ns;
      }
    }
    if (before_ns > 0) move_ops(of_tracers[row], std::max(after_ns / before_ns, 0.0), result);
  }
  result.ops.insert(result.ops.end(), added.begin(), added.end());
}

// `step_ns` holds each function's total over the replayed steps so far.
void set_function_times(const Cells& replayed, const Cells& fitted, Result& result) {
  if (!result.sampling) return;
  const auto factor_of = [&](auto accept) {
    return share_or_zero(sum_of(fitted, accept), sum_of(replayed, accept));
  };
  const double waiting = factor_of([](const Cell& cell) { return cell.row == Category::wait; });
  const double running = factor_of([](const Cell& cell) {
    return cell.row != Category::wait && cell.row != Category::preempted &&
           (cell.sampled || cell.row >= Category::python);
  });
  for (FunctionTime& function : result.sampling->functions) {
    const double blocked =
        share_or_zero(static_cast<double>(function.wait_ns), static_cast<double>(function.self_ns));
    function.step_ns = per_step(result, function.step_ns) * std::lerp(running, waiting, blocked);
  }
}

}  // namespace

OpTimes set_step_times(const ReplayedSteps& steps, const Cells& fitted,
                       const std::optional<MeasuredSteps>& measured, Result& result) {
  set_op_times(steps, fitted, measured, result);
  set_function_times(steps.replayed, fitted, result);
  OpTimes factors;
  for (const Op& op : result.ops) {
    const OpTimes::key_type key = key_of(op, steps);
    if (const double before_ns = time_of(steps.ops, key); before_ns > 0)
      factors[key] = op.step_ns / before_ns;
  }
  return factors;
}

}  // namespace stepbench::breakdown
