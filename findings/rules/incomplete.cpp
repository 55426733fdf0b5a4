#include <fmt/format.h>

#include <optional>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

std::optional<Finding> incomplete(const Result& result) {
  if (result.complete) return std::nullopt;
  const bool failed = result.stop_reason != "interrupted";
  const std::string cause = result.error.empty() ? "" : ": " + result.error;
  return Finding{
      "incomplete",
      fmt::format("The run {}{}. Its figures cover only what was measured until then.",
                  failed ? "failed" : "was interrupted", cause),
      failed ? "Fix the error and run again." : "Run again to the end before you quote them.", 0};
}

}  // namespace stepbench::rules
