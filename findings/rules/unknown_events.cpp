#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> unknown_events(const Result& result) {
  if (!result.source || result.source->unknown.empty()) return std::nullopt;
  const UnknownEvents& largest = result.source->unknown.front();
  const std::size_t others = result.source->unknown.size() - 1;
  // A trace that a program writes by itself often has one process, and names no lane or category.
  const bool bare = others == 0 && !result.device && largest.category.empty() &&
                    largest.process.find_first_not_of("0123456789") == std::string::npos;
  if (largest.share < 0.01 || bare) return std::nullopt;
  return Finding{
      "unknown_events",
      fmt::format("No rule knows the events {}, which cover {} of the trace{}. They were {}, and "
                  "device rows with no known work are not measured.",
                  place_of(largest), format_percent(largest.share),
                  others == 0 ? "" : fmt::format(", nor {} other such groups", others),
                  largest.left_out ? "left out" : "read as ops on the host"),
      "Say what they are in a file of rules, such as [{\"process\": \"NAME\", \"is\": "
      "\"device\"}], and give it with --rules. bench rules prints the built-in ones.",
      std::min(largest.share, 1.0) * work_step_ns(result)};
}

}  // namespace stepbench::rules
