#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "stepbench/result/result.hpp"
#include "stepbench/tracers/formats/timings/timings.hpp"

namespace stepbench {

/// One side of `bench compare OLD NEW`: a run folder or result.json, or anything that `bench stats`
/// or `bench analyze` reads. It may hold several benchmarks. `step_name` is as in ReadOptions.
std::vector<Result> load_side(const std::filesystem::path& path, const std::string& step_name,
                              const TimingsOptions& timings_options);

}  // namespace stepbench
