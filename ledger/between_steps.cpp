#include "stepbench/ledger/between_steps.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/op_table.hpp"
#include "stepbench/ledger/partition.hpp"
#include "stepbench/ledger/slices.hpp"

namespace stepbench {
namespace {

struct Stretches {
  std::vector<Step> list{};
  std::int64_t steps = 0;  ///< that they belong to
};

Stretches pauses_of(std::span<const Step> steps, std::vector<Step> pauses) {
  std::set<std::int64_t> numbers;
  for (const Step& step : steps) numbers.insert(step.index);
  std::erase_if(pauses, [&](const Step& pause) { return !numbers.contains(pause.index); });
  for (Step& pause : pauses) pause.track = steps.front().track;
  return {std::move(pauses), std::ssize(numbers)};
}

// Where the steps' numbers jump, the profiler was off for the steps in between.
Stretches gaps_between(std::span<const Step> steps, bool numbered_by_profiler) {
  Stretches gaps;
  Ns covered_ns = steps.front().end_ns;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const Step& step = steps[i];
    const std::int64_t before = steps[i - 1].index;
    if (!numbered_by_profiler || step.index <= before || step.index - 1 == before) {
      ++gaps.steps;
      if (step.start_ns > covered_ns) gaps.list.push_back({covered_ns, step.start_ns, step.track});
    }
    covered_ns = std::max(covered_ns, step.end_ns);
  }
  return gaps;
}

void explain_stretches(const TraceIndex& index, std::span<const Step> stretches,
                       BetweenSteps& between) {
  constexpr std::size_t most_ops = 5;
  const Partition partition{index};
  for (const Step& stretch : stretches) {
    for (const Step& slice : slices_of(stretch, index.trace())) {
      for (const Segment& part : partition.of(slice))
        between.ledger_ns[part.row] = between.ledger_ns[part.row].value_or(0) + part.length_ns();
    }
  }
  between.ops = op_table(index, stretches);
  // An op counts in full there, so drop those that mostly lie in or around the steps.
  std::erase_if(between.ops, [&](const Op& op) {
    return op.background || op.total_ns > between.total_ns || 20 * op.self_ns < between.total_ns ||
           (op.category != Category::group &&
            2 * between.ledger_ns[op.category].value_or(0) < op.self_ns);
  });
  between.ops.resize(std::min(between.ops.size(), most_ops));
}

}  // namespace

std::optional<BetweenSteps> time_between_steps(const TraceIndex& index,
                                               const std::optional<std::vector<Step>>& pauses,
                                               const std::optional<Imported>& source) {
  const bool named = source && source->steps_from == "named";
  if (!pauses && !named && (!source || source->format == "stepbench")) return std::nullopt;
  const std::vector<Step> steps = ledger_steps(index.trace());
  if (steps.empty()) return std::nullopt;
  const Stretches stretches = pauses ? pauses_of(steps, *pauses) : gaps_between(steps, !named);
  if (stretches.steps == 0) return std::nullopt;

  BetweenSteps between{.steps = stretches.steps};
  for (const Step& stretch : stretches.list) {
    between.total_ns += stretch.wall_ns();
    between.longest_ns = std::max(between.longest_ns, stretch.wall_ns());
  }
  if (between.total_ns == 0) return between;
  double step_ns = 0;
  for (const Step& step : steps) step_ns += static_cast<double>(step.wall_ns());
  step_ns /= static_cast<double>(
      std::max<std::int64_t>(std::ranges::count(steps, false, &Step::resumed), 1));
  const double between_ns =
      static_cast<double>(between.total_ns) / static_cast<double>(between.steps);
  between.share = between_ns / (between_ns + step_ns);
  // Explaining takes another pass over the whole trace.
  if (between.share >= 0.05) explain_stretches(index, stretches.list, between);
  return between;
}

}  // namespace stepbench
