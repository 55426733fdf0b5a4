#include <optional>
#include <set>
#include <string>

#include "stepbench/findings/saved_evidence.hpp"

namespace stepbench::rules {

std::optional<Finding> settings_differ(const Result& result) {
  std::set<std::string> differences;
  for_each_saved_pair(result, [&](const Result& before, const Result& after) {
    add_differences(before.settings, after.settings, differences);
    add_differences(before.parameters, after.parameters, differences);
    if (before.kind != "run") return;
    add_differences({{"workload", own_name(before)}}, {{"workload", own_name(after)}}, differences);
  });
  return caveat(result, "settings_differ", "The settings differ", differences,
                "Unless that is the change under test, measure both sides with the same settings.");
}

}  // namespace stepbench::rules
