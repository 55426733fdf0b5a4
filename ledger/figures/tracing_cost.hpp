#pragma once

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// From this slow-down on, a traced pass is followed by a few untraced steps, which show whether
/// the tracers or the step itself caused it.
inline constexpr double notable_slowdown = 1.25;

/// Fills in `traced_pass`, and the `tracing_overhead` that it shows. The traced pass of a step that
/// slows as it goes, or that meets longer batches, is slower without any help from the tracers. The
/// overhead is then taken from the steps on both sides of the instants at which tracing began and
/// ended.
void compare_passes(const Measurement& measurement, Result& result);

}  // namespace stepbench
