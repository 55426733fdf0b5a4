#include "stepbench/result/input_profile.hpp"

#include <fmt/format.h>

#include "stepbench/support/units.hpp"

namespace stepbench {

std::string_view pipeline_name(bool cached, bool prefetched) {
  return pipeline_names[(cached ? 1 : 0) + (prefetched ? 2 : 0)];
}

std::string describe(const CacheFill& fill) {
  const std::string size = format_bytes(static_cast<double>(fill.bytes));
  if (!fill.fits) return fmt::format("the data does not fit in its cap of {}, so it is off", size);
  std::string text = fmt::format("filled before measuring ({} in {})", size,
                                 format_duration(static_cast<double>(fill.time_ns)));
  if (fill.step_ns) text += "; a step in the filling epoch takes " + format_duration(*fill.step_ns);
  return text;
}

}  // namespace stepbench
