#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "stepbench/result/result.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> gpu_records_lost(const Result& result) {
  if (!result.gpu || !result.device) return std::nullopt;
  std::vector<std::string> losses;
  for (const auto& [name, what] : {std::pair{"dropped_gpu_records", "records dropped"},
                                   {"untimed_gpu_records", "records without times"},
                                   {"off_clock_gpu_records", "records on another clock"},
                                   {"malformed_gpu_records", "records cut short"},
                                   {"launches_without_kernel", "launches without their kernel"},
                                   {"damaged_gpu_buffers", "buffers damaged"},
                                   {"lost_gpu_buffers", "buffers never returned"},
                                   {"failed_gpu_flushes", "flushes failed"}}) {
    if (const auto found = result.quality.find(name);
        found != result.quality.end() && found->second > 0) {
      losses.push_back(fmt::format("{} {}", what, format_count(found->second)));
    }
  }
  if (losses.empty()) return std::nullopt;
  return Finding{
      "gpu_records_lost",
      fmt::format("CUPTI lost some of its data ({}), so the device's time may be too low.",
                  join(losses, ", ")),
      "Raise --trace-cap or lower --traced-iters, and leave some device memory free."};
}

}  // namespace stepbench::rules
