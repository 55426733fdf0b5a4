#pragma once

// What the rules on the analyses of each op share.

#include <algorithm>
#include <optional>
#include <utility>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

/// Calls `rule(op, its time in one step)` for each analysed op that takes 5% of the step or more,
/// and returns the finding with the most at stake.
template <class Rule>
std::optional<Finding> worst_op(const Result& result, Rule rule) {
  std::optional<Finding> worst;
  if (!result.collected) return worst;
  for (const OpAnalysis& op : result.collected->ops) {
    if (op.share < 0.05) break;
    std::optional<Finding> found =
        rule(op, static_cast<double>(op.wall_ns) / static_cast<double>(result.collected->steps));
    if (found && (!worst || found->stake_ns > worst->stake_ns)) worst = std::move(found);
  }
  return worst;
}

inline double part_of(Ns part, Ns whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<Ns>(whole, 1));
}

inline double cpus_of(const Result& result) {
  return result.machine ? usable_cpus(*result.machine) : 1;
}

/// Whether the op's threads are its own. A range that waits for other ops only sees theirs.
inline bool shares_work_out(const OpAnalysis& op) {
  return op.threading && op.category != Category::wait && op.category != Category::framework;
}

/// The `imbalance` from which threads count as unevenly loaded.
inline constexpr double uneven = 0.3;

}  // namespace stepbench::rules
