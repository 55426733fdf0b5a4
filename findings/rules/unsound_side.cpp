#include <optional>
#include <set>
#include <string>

#include "stepbench/findings/saved_evidence.hpp"
#include "stepbench/result/failure.hpp"

namespace stepbench::rules {

std::optional<Finding> unsound_side(const Result& result) {
  std::set<std::string> faults;
  for_each_saved_pair(result, [&](const Result& before, const Result& after) {
    for (const Result* arm : {&before, &after}) {
      if (find_finding(*arm, "damaged_trace") != nullptr)
        faults.insert(arm->name + " has lost events");
      if (find_finding(*arm, "device_work_outside_steps") != nullptr)
        faults.insert(arm->name + " has device work outside its steps");
      if (find_finding(*arm, "unknown_events") != nullptr)
        faults.insert(arm->name + " has events that no rule knows");
      if (!failure_of(*arm).empty()) {
        faults.insert(arm->name + " is incomplete");
      } else if (arm->warmup.steady == false) {
        faults.insert(arm->name + " was not steady");
      }
    }
  });
  return caveat(result, "unsound_side", "The figures are in doubt", faults,
                "Measure that side again.");
}

}  // namespace stepbench::rules
