#pragma once

#include <filesystem>
#include <vector>

#include "stepbench/cli/arguments.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench::cli {

/// One side of `bench compare OLD NEW`: a run folder or result.json, or anything that `bench stats`
/// or `bench analyze` reads. It may hold several benchmarks.
std::vector<Result> load_side(const std::filesystem::path& path, const Arguments& arguments);

}  // namespace stepbench::cli
