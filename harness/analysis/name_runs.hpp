#pragma once

#include <array>
#include <vector>

#include "stepbench/harness/analysis/find_runs.hpp"

namespace stepbench {

/// Gives the runs of two folders the names by which they pair up. A run is named by its place, such
/// as "cpu/small". One in a folder with a time stamp is named by its workload instead, and by the
/// parameters that tell it from the other runs of that workload, such as "matmul rows=100". Runs of
/// one side that get the same name are merged, as repeats.
std::array<std::vector<Result>, 2> name_runs(std::array<std::vector<FoundRun>, 2> sides);

}  // namespace stepbench
