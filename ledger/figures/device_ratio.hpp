#pragma once

#include <optional>

#include "stepbench/result/round.hpp"

namespace stepbench {

/// The device time of `arm` over that of the first, with its interval but no verdict. Pairs with a
/// throttled call are left out, unless there are no others. Empty where no pairs were taken.
std::optional<DeviceComparison> device_ratio(const Rounds& all, std::size_t arm);

}  // namespace stepbench
