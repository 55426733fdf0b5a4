#include "stepbench/result/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/result/failure.hpp"

namespace stepbench {
namespace {

using CheckStatus = BenchmarkCheck::Status;

BenchmarkCheck check_of_pair(const Result& result, const Comparison& comparison) {
  const Result& second = result.arms.at(comparison.second);
  BenchmarkCheck check{.name = second.name, .comparison = &comparison};
  if (check.name.ends_with(new_side_suffix)) {
    check.name.resize(check.name.size() - new_side_suffix.size());
  } else if (second.git) {
    check.name = fmt::format("{} in {}", result.name, second.name);
  }
  if (not_comparable(comparison)) check.failure = comparison.obstacle;
  if (comparison.outputs == "nan") check.failure = comparison.outputs_detail;
  for (const Result* arm : {&result.arms.at(comparison.first), &second}) {
    if (const std::string failure = failure_of(*arm); !failure.empty())
      check.failure = fmt::format("{} failed: {}", arm->name, failure);
  }
  const auto& interval = comparison.ratio_ci;
  if (!check.failure.empty()) {
    check.status = CheckStatus::failed;
  } else if (result.gate && (!interval || interval->high > 1 + result.gate->limit)) {
    const bool shown =
        interval && comparison.verdict == "slower" && interval->low > 1 + result.gate->limit;
    check.status = shown ? CheckStatus::slower : CheckStatus::undecided;
  }
  return check;
}

BenchmarkCheck check_of_run(const Result& run) {
  const std::string failure = failure_of(run);
  if (failure.empty()) return {run.name};
  return {run.name, CheckStatus::failed, fmt::format("{} failed: {}", run.name, failure)};
}

}  // namespace

std::vector<BenchmarkCheck> checks_of(const Result& result) {
  std::vector<BenchmarkCheck> checks;
  checks.reserve(result.comparisons.size() + result.unpaired.size());
  for (const Comparison& comparison : result.comparisons)
    checks.push_back(check_of_pair(result, comparison));
  for (const Unpaired& left : result.unpaired) {
    if (left.failure.empty()) {
      checks.push_back({left.name, left.side == "old" ? CheckStatus::removed : CheckStatus::added});
    } else {
      checks.push_back({left.name, CheckStatus::failed,
                        fmt::format("{} ({}) failed: {}", left.name, left.side, left.failure)});
    }
  }
  if (result.suite && result.suite->sides.empty()) {
    for (const Result& run : result.arms) checks.push_back(check_of_run(run));
  }
  if (checks.empty() || !result.complete) checks.push_back(check_of_run(result));
  return checks;
}

void apply_gate(double limit, Result& result) {
  result.gate = {limit};
  result.gate->passed = std::ranges::none_of(checks_of(result), &BenchmarkCheck::fails_gate);
}

}  // namespace stepbench
