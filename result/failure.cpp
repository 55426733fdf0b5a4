#include "stepbench/result/failure.hpp"

#include <fmt/format.h>

namespace stepbench {

std::string failure_of(const Result& result) {
  if (!result.complete) return result.error.empty() ? "interrupted" : result.error;
  for (const Result& rank : result.ranks) {
    const std::string failure = failure_of(rank);
    if (!failure.empty()) return fmt::format("{}: {}", rank.name, failure);
  }
  if (quality_count(result, "cut_short") > 0) return "the trace file is cut short";
  if (quality_count(result, "unreadable_files") > 0) return "one of its traces cannot be read";
  return {};
}

}  // namespace stepbench
