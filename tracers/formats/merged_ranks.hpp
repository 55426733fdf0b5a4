#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "stepbench/tracers/formats/lane_table.hpp"

// A Chrome trace into which a tool has merged the traces of several ranks.
namespace stepbench::formats {

struct MergedRanks {
  std::vector<std::int64_t> ranks{};
  /// By process id: a position in `ranks`.
  std::map<std::string, std::size_t, std::less<>> of_process{};
  bool ranks_are_positions = false;     ///< the file tells them apart, but gives no numbers
  std::vector<std::string> left_out{};  ///< processes that have events, and no rank
};

/// By process id: the `rank` argument of its events, or nothing where they disagree.
using StatedRanks = std::map<std::string, std::optional<std::int64_t>, std::less<>>;

/// Nothing if the file holds one rank, or does not say which process belongs to which.
/// `with_steps` are the ids of the processes that mark steps.
std::optional<MergedRanks> find_merged_ranks(const LaneTable& lanes, const StatedRanks& stated,
                                             const std::set<std::string>& with_steps);

}  // namespace stepbench::formats
