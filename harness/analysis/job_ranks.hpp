#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "stepbench/result/result.hpp"

// Which of the traces that were read are the ranks of one job, and which rank each is.
namespace stepbench {

/// The analysis of one rank. Its `inputs` name its file.
struct JobRank {
  Result result{};
  std::size_t position = 0;       ///< among the ranks of that file
  bool rank_is_position = false;  ///< as in TraceFile
  /// Its whole trace, where the file cannot be read a second time or is costly to.
  std::shared_ptr<const Trace> whole{};
};

/// Removes traces with no rank and no device work from beside those that have both, with a note.
void drop_front_ends(std::vector<JobRank>& ranks, std::vector<std::string>& notes);

/// Numbers and sorts the ranks. Returns whether there is evidence that they are of one job.
bool number_ranks(std::vector<JobRank>& ranks);

/// Whether one of these numbered ranks has this number.
bool has_rank(std::span<const JobRank> ranks, std::int64_t number);

/// Adds each of `others` that is a rank which the numbered `ranks` lack, of a job of their size.
void add_missing_ranks(std::vector<JobRank>& ranks, std::vector<JobRank> others);

}  // namespace stepbench
