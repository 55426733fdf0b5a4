#include "stepbench/ledger/figures/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "stepbench/ledger/figures/stragglers.hpp"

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

Result figures_of_parts(Ranks ranks) {
  std::vector<Straggler> stragglers;
  if (ranks.one_job) stragglers = find_stragglers(ranks.results);
  Result job = slowest_rank(ranks.results, stragglers);
  const Imported& shown = *job.source;
  if (ranks.one_job) {
    job.notes.push_back(fmt::format("the figures are those of the slowest rank, {}", *shown.rank));
    if (shown.world_size > std::ssize(ranks.results)) {
      job.notes.push_back(
          fmt::format("only {} of {} ranks are here, so the straggler may be another",
                      ranks.results.size(), *shown.world_size));
    }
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
