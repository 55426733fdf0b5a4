#pragma once

#include <filesystem>

#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/cupti/contexts.hpp"

namespace stepbench::cuda {

/// What our CUPTI tracer adds to a launch, measured with a kernel that does nothing. `contexts`
/// must have a device in use. It is 0 where CUPTI cannot start, or the driver cannot run that
/// kernel.
EventCost measure_launch_cost(const Contexts& contexts, const std::filesystem::path& cupti);

}  // namespace stepbench::cuda
