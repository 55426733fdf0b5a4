#pragma once

#include <string>
#include <vector>

#include "stepbench/result/result.hpp"
#include "stepbench/tracers/formats/timings/timings.hpp"

namespace stepbench {

/// The result for times that were measured elsewhere, from the first call on. Where they settle,
/// those before the cut are the warm-up and the rest the samples; where they do not, all are
/// samples.
Result result_of_series(std::string name, std::vector<double> times_ns);

/// The same for a series from a file, with the file's notes and machine.
Result result_of(Timings timings);

}  // namespace stepbench
