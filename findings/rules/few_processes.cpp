#include <fmt/format.h>

#include <cstdint>
#include <optional>

#include "stepbench/findings/evidence.hpp"

namespace stepbench::rules {

std::optional<Finding> few_processes(const Result& result) {
  if (!has_design(result, "processes") || !result.complete) return std::nullopt;
  if (result.suite || result.gate) return std::nullopt;  // those say what is undecided
  const std::int64_t processes = result.comparisons.front().processes;
  if (processes >= 10) return std::nullopt;
  return Finding{
      "few_processes",
      fmt::format("Only {} processes ran, so the interval is wide. Ten or more give a good one.",
                  processes),
      "Allow a larger --budget."};
}

}  // namespace stepbench::rules
