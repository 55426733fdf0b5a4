#include <fmt/format.h>

#include <optional>
#include <string>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

std::optional<Finding> frequency_scaling(const Result& result) {
  if (!result.machine) return std::nullopt;
  const std::string& governor = result.machine->governor;
  if (governor.empty() || governor == "performance") return std::nullopt;
  return Finding{"frequency_scaling",
                 fmt::format("The CPU's frequency follows the load (governor '{}').", governor),
                 "While measuring, run: sudo cpupower frequency-set --governor performance"};
}

}  // namespace stepbench::rules
