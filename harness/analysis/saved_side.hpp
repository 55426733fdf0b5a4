#pragma once

#include <filesystem>

#include "stepbench/result/measurement.hpp"
#include "stepbench/tracers/formats/timings/timings.hpp"
#include "stepbench/tracers/formats/trace_file.hpp"

namespace stepbench {

/// The sides of `bench compare OLD NEW`. Each is a run folder or result.json, a folder of runs, or
/// anything that `bench stats` or `bench analyze` reads.
SavedSides load_sides(const std::filesystem::path& before, const std::filesystem::path& after,
                      const ReadOptions& read_options, const TimingsOptions& timings_options);

}  // namespace stepbench
