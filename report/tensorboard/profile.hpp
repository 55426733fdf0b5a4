#pragma once

#include <filesystem>
#include <iosfwd>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Writes `trace` as an XSpace, the file of TensorBoard's profiler. Its steps are those that have a
/// ledger. docs/tensorboard.md says how our rows map to the profiler's.
void write_xplane(const Trace& trace, std::ostream& out);

/// Where `save_profile` puts it.
std::filesystem::path profile_file_in(const std::filesystem::path& folder);

/// Puts the result's trace under `folder`/plugins/profile, in place of one that it put there
/// before. Other programs' profiles stay.
void save_profile(const Result& result, const std::filesystem::path& folder);

}  // namespace stepbench
