#include <fmt/format.h>

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "stepbench/findings/saved_evidence.hpp"

namespace stepbench::rules {

std::optional<Finding> unsound_side(const Result& result) {
  std::set<std::string> faults;
  for_each_saved_pair(result, [&](const Result& before, const Result& after) {
    for (const auto& [side, arm] : {std::pair{"old", &before}, std::pair{"new", &after}}) {
      if (find_finding(*arm, "damaged_trace") != nullptr) {
        faults.insert(fmt::format("the {} trace has lost events", side));
      }
      if (!arm->complete) faults.insert(fmt::format("the {} run is incomplete", side));
      if (arm->warmup.steady == false)
        faults.insert(fmt::format("the {} run was not steady", side));
    }
  });
  return caveat(result, "unsound_side", "The figures are in doubt", faults,
                "Measure that side again.");
}

}  // namespace stepbench::rules
