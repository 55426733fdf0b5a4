#include "stepbench/result/timing.hpp"

#include <fmt/format.h>

#include <cmath>

#include "stepbench/support/units.hpp"

namespace stepbench {

std::string describe(const PeriodicCost& cost) {
  return fmt::format("{} {} once in {} {} calls", format_duration(std::abs(cost.extra_ns)),
                     cost.extra_ns < 0 ? "less" : "more", cost.exact ? "every" : "about",
                     format_count(cost.period));
}

}  // namespace stepbench
