#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "stepbench/harness/run_options.hpp"

namespace stepbench {

/// This process's place among several that one launcher started.
struct Job {
  std::int64_t rank = 0;
  std::int64_t size = 1;
  /// The same on all ranks if the launcher names its jobs. Otherwise only on those of one machine.
  std::string id{};
};

/// From the environment that torchrun, mpirun and srun set. Nothing for a job of one.
std::optional<Job> current_job();

/// In a job, replaces each automatic count with a fixed one. Ranks that stopped by their own clocks
/// would run different numbers of steps, and leave a collective waiting for ever.
RunOptions in_lockstep(RunOptions options);

/// Throws InputError in a job. For work that stops by the clock, and so cannot stay in lockstep.
void refuse_in_job(std::string_view work);

/// In a job, records the rank in a result's settings.
void mark_rank(Settings& settings);

/// In a job, this rank's own run folder: `out`/rank-N, or without `out`, one below runs/ beside
/// those of the other ranks.
std::optional<std::filesystem::path> rank_folder(const std::optional<std::filesystem::path>& out,
                                                 std::string_view run_name);

}  // namespace stepbench
