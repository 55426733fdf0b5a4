#pragma once

#include <filesystem>
#include <string>

#include "stepbench/result/measurement.hpp"
#include "stepbench/tracers/formats/timings/timings.hpp"

namespace stepbench {

/// The sides of `bench compare OLD NEW`. Each is a run folder or result.json, a folder of runs, or
/// anything that `bench stats` or `bench analyze` reads. `step_name` is as in ReadOptions.
SavedSides load_sides(const std::filesystem::path& before, const std::filesystem::path& after,
                      const std::string& step_name, const TimingsOptions& timings_options);

}  // namespace stepbench
