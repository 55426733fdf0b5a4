#pragma once

#include <string>
#include <vector>

#include "stepbench/result/result.hpp"

// From rounds (paired_round.hpp) to verdicts. `statistic` is auto, median or mean. The results lack
// only their own name and findings.
namespace stepbench {

/// Throws InputError for any other word.
void check_statistic(const std::string& statistic);

/// Each round ran in a fresh process, and gives one value for each ratio.
Result judge_across_processes(std::vector<Result> rounds, const std::vector<std::string>& names,
                              const std::string& statistic);

/// Ten successive parts of the one round give a value each.
Result judge_in_process(Result round, const std::vector<std::string>& names,
                        const std::string& statistic);

}  // namespace stepbench
