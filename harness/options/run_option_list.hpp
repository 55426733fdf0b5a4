#pragma once

// The list of RunOptions, and the parts of it that other commands share.

#include <cstdint>
#include <filesystem>

#include "stepbench/harness/options/option.hpp"
#include "stepbench/harness/run_options.hpp"

namespace stepbench {

Option cold_cache_option(bool& cold_cache);
Option trace_cap_option(std::int64_t& bytes);
/// For commands that do not choose their number of steps, so that it only judges the warm-up.
Option warmup_precision_option(double& precision);
Option timeout_option(std::optional<std::chrono::nanoseconds>& timeout);
Option collect_option(Analyses& analyses);
Options peak_options(GivenPeaks& peaks);
Options gpu_options(GpuOptions& gpu);

/// What the traced pass records, for every command that has one.
Options traced_pass_options(RunOptions& options);

extern const OptionKind<Analyses> analyses_kind;
extern const OptionKind<std::filesystem::path> existing_file_kind;

/// Those of `bench run`.
Options options_of(RunOptions& options);

}  // namespace stepbench
