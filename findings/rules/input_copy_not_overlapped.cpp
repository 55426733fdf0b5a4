#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> input_copy_not_overlapped(const Result& result) {
  if (!gpu_switch_is(result, "copy_stream", false)) return std::nullopt;
  const double copy_ns = op_time_ns(result, "Memcpy HtoD");
  return Finding{
      "input_copy_not_overlapped",
      fmt::format("Each batch is copied on the kernels' own stream, so they start {} late.",
                  format_duration(copy_ns)),
      "Use --set copy_stream=true, which copies the next batch while they run.", copy_ns};
}

}  // namespace stepbench::rules
