#include "stepbench/harness/analysis/job_ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "stepbench/tracers/formats/find_traces.hpp"

namespace stepbench {
namespace {

using RankNumber = std::optional<std::int64_t>;

const std::filesystem::path& file_of_rank(const JobRank& rank) {
  return rank.result.inputs.front();
}
RankNumber stated_rank(const JobRank& rank) { return rank.result.source->rank; }
RankNumber named_rank(const JobRank& rank) { return rank_in_name(file_of_rank(rank)); }
RankNumber any_rank(const JobRank& rank) {
  return stated_rank(rank) ? stated_rank(rank) : named_rank(rank);
}

// Gives each rank `number_of(rank)`, if all have one and no two have the same.
template <class Number>
bool number_by(std::vector<JobRank>& ranks, Number number_of) {
  std::set<std::int64_t> seen;
  const bool distinct = std::ranges::all_of(ranks, [&](const JobRank& rank) {
    const RankNumber number = number_of(rank);
    return number && seen.insert(*number).second;
  });
  if (!distinct) return false;
  for (JobRank& rank : ranks) rank.result.source->rank = number_of(rank);
  return true;
}

// Each node's file counts its own processes from 0.
bool number_across_nodes(std::vector<JobRank>& ranks) {
  const auto place_of = [](const JobRank& rank) {
    return std::pair{number_after({"node", "rank", "host"}, file_of_rank(rank).filename().string()),
                     rank.position};
  };
  std::set<std::pair<RankNumber, std::size_t>> places;
  for (const JobRank& rank : ranks) {
    if (!rank.rank_is_position || !place_of(rank).first) return false;
    places.insert(place_of(rank));
  }
  return number_by(ranks, [&](const JobRank& rank) -> RankNumber {
    return std::distance(places.begin(), places.find(place_of(rank)));
  });
}

}  // namespace

void drop_front_ends(std::vector<JobRank>& ranks, std::vector<std::string>& notes) {
  const auto is_worker = [](const JobRank& rank) { return any_rank(rank) && rank.result.device; };
  if (std::ranges::none_of(ranks, is_worker)) return;
  std::erase_if(ranks, [&](const JobRank& rank) {
    if (any_rank(rank) || rank.result.device) return false;
    notes.push_back(fmt::format("left out {}: it has no rank and no device work, like a front end",
                                rank.result.name));
    return true;
  });
}

bool number_ranks(std::vector<JobRank>& ranks) {
  // TensorBoard keeps one profile's hosts side by side, and nothing numbers them.
  const auto host_of_profile = [&](const JobRank& rank) -> RankNumber {
    const std::filesystem::path& path = file_of_rank(rank);
    if (rank.result.source->format != "xplane" || !in_tensorboard_profile(path) ||
        path.parent_path() != file_of_rank(ranks.front()).parent_path()) {
      return std::nullopt;
    }
    return &rank - ranks.data();
  };
  if (!number_by(ranks, stated_rank) && !number_by(ranks, named_rank) &&
      !number_across_nodes(ranks) && !number_by(ranks, host_of_profile)) {
    return false;
  }
  std::ranges::sort(ranks, {}, stated_rank);
  return true;
}

bool has_rank(std::span<const JobRank> ranks, std::int64_t number) {
  return std::ranges::find(ranks, RankNumber{number}, stated_rank) != ranks.end();
}

void add_missing_ranks(std::vector<JobRank>& ranks, std::vector<JobRank> others) {
  const Imported job = *ranks.front().result.source;
  for (JobRank& other : others) {
    Imported& source = *other.result.source;
    source.rank = any_rank(other);
    if (source.rank && !other.rank_is_position && !has_rank(ranks, *source.rank) &&
        source.world_size == job.world_size && source.format == job.format) {
      ranks.push_back(std::move(other));
    }
  }
  std::ranges::sort(ranks, {}, stated_rank);
}

}  // namespace stepbench
