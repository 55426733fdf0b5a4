#include "stepbench/ledger/figures/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "stepbench/ledger/figures/stragglers.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

const Result& slowest_rank(const std::vector<Result>& ranks,
                           const std::vector<Straggler>& stragglers) {
  std::map<std::optional<std::int64_t>, Ns> excess;
  for (const Straggler& step : stragglers) excess[step.rank] += step.excess_ns;
  return *std::ranges::max_element(ranks, {}, [&](const Result& result) {
    return std::pair{excess[result.source->rank], result.stats.mean_ns};
  });
}

}  // namespace

std::string missing_ranks(std::span<const std::int64_t> present,
                          std::optional<std::int64_t> world_size) {
  // Without the job's size only a gap shows, and numbers that lie far apart may be process ids.
  if (!world_size && present.back() > 2 * std::ssize(present) + 1) return "";
  std::vector<std::string> gaps;
  std::int64_t next = world_size ? 0 : present.front();
  std::int64_t count = 0;
  const auto skip_to = [&](std::int64_t rank) {
    if (rank <= next) return;
    count += rank - next;
    gaps.push_back(rank - next == 1 ? fmt::to_string(next) : fmt::format("{}-{}", next, rank - 1));
  };
  for (const std::int64_t rank : present) {
    if (rank < next || rank >= world_size.value_or(rank + 1)) continue;
    skip_to(rank);
    next = rank + 1;
  }
  skip_to(world_size.value_or(next));
  if (gaps.empty()) return "";
  return fmt::format(
      "{}{} {} {} missing, so the straggler may be another",
      world_size ? fmt::format("only {} of {} ranks are here: ", *world_size - count, *world_size)
                 : "",
      count == 1 ? "rank" : "ranks", join(gaps, ", "), count == 1 ? "is" : "are");
}

Result figures_of_parts(Ranks ranks) {
  std::vector<Straggler> stragglers;
  if (ranks.one_job) stragglers = find_stragglers(ranks.results);
  Result job = slowest_rank(ranks.results, stragglers);
  const Imported& shown = *job.source;
  if (ranks.one_job) {
    job.notes.push_back(fmt::format("the figures are those of the slowest rank, {}", *shown.rank));
    std::vector<std::int64_t> present;
    present.reserve(ranks.results.size());
    for (const Result& rank : ranks.results) present.push_back(*rank.source->rank);
    if (std::string missing = missing_ranks(present, shown.world_size); !missing.empty())
      job.notes.push_back(std::move(missing));
    if (stragglers.empty()) job.notes.emplace_back("the ranks have no step in common");
  } else {
    job.notes.push_back(
        "nothing shows that these traces are ranks of one job; the figures are those of the "
        "slowest, " +
        job.name);
  }
  job.ranks = std::move(ranks.results);
  job.stragglers = std::move(stragglers);
  return job;
}

}  // namespace stepbench
