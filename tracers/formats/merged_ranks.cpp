#include "stepbench/tracers/formats/merged_ranks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/tracers/formats/find_traces.hpp"
#include "stepbench/tracers/formats/several_ranks.hpp"

namespace stepbench::formats {
namespace {

// A rank's number, or else a label to sort it by.
using RankKey = std::pair<std::optional<std::int64_t>, std::string>;

// SGLang puts "[TP00-DP01]" before each process's id.
std::optional<RankKey> key_in_text(std::string_view text) {
  if (const auto rank = number_after({"rank"}, text)) return RankKey{rank, ""};
  if (!text.starts_with("[TP") && !text.starts_with("[DP")) return std::nullopt;
  return RankKey{std::nullopt, text.substr(0, text.find(']'))};
}

template <class KeyOf>
std::optional<MergedRanks> grouped_by(const LaneTable& lanes, KeyOf key_of) {
  std::map<RankKey, std::set<std::string>> groups;
  std::set<std::string> left_out;
  for (const Lane& lane : lanes.all()) {
    if (lane.events == 0) continue;
    if (const std::optional<RankKey> key = key_of(lane)) {
      groups[*key].insert(lane.process);
    } else {
      left_out.emplace(lanes.process_of(lane));
    }
  }
  if (groups.size() < 2) return std::nullopt;
  check_rank_count(groups.size());
  MergedRanks merged{.ranks_are_positions = !groups.begin()->first.first,
                     .left_out = {left_out.begin(), left_out.end()}};
  for (const auto& [key, processes] : groups) {
    for (const std::string& process : processes) merged.of_process[process] = merged.ranks.size();
    merged.ranks.push_back(merged.ranks_are_positions ? std::ssize(merged.ranks) : *key.first);
  }
  return merged;
}

}  // namespace

std::optional<MergedRanks> find_merged_ranks(const LaneTable& lanes, const StatedRanks& stated,
                                             const std::set<std::string>& with_steps) {
  auto merged = grouped_by(lanes, [&](const Lane& lane) -> std::optional<RankKey> {
    if (const auto key = key_in_text(lanes.process_of(lane))) return key;
    if (const auto key = key_in_text(lane.process)) return key;
    const auto argument = stated.find(lane.process);
    if (argument == stated.end() || !argument->second) return std::nullopt;
    return RankKey{argument->second, ""};
  });
  // Without labels, only a job that uses no device can be taken apart.
  const auto uses_device = [](const Lane& lane) { return lane.events > 0 && lane.on_device(); };
  if (merged || with_steps.size() < 2 || std::ranges::any_of(lanes.all(), uses_device))
    return merged;
  return grouped_by(lanes, [&](const Lane& lane) -> std::optional<RankKey> {
    if (!with_steps.contains(lane.process)) return std::nullopt;
    return RankKey{std::nullopt, fmt::format("{:>20}", lane.process)};
  });
}

}  // namespace stepbench::formats
