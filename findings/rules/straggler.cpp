#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> straggler(const Result& result) {
  double excess_ns = 0;
  struct Blame {
    Ns excess_ns = 0;
    std::int64_t steps = 0;
    PerRow<Ns> causes{};
  };
  std::map<std::int64_t, Blame> ranks;
  for (const Straggler& step : result.stragglers) {
    excess_ns +=
        static_cast<double>(step.excess_ns) / static_cast<double>(result.stragglers.size());
    Blame& blame = ranks[step.rank];
    blame.excess_ns += step.excess_ns;
    blame.steps += step.excess_ns > 0 ? 1 : 0;
    blame.causes[step.cause] += step.excess_ns;
  }
  if (excess_ns <= 0.02 * work_step_ns(result)) return std::nullopt;
  const auto worst =
      std::ranges::max_element(ranks, {}, [](const auto& rank) { return rank.second.excess_ns; });
  const Category cause =
      std::ranges::max(ledger_rows, {}, [&](Category row) { return worst->second.causes[row]; });
  return Finding{
      "straggler",
      fmt::format("The slowest rank of a step needs {} more than the others outside collectives. "
                  "In {} of {} steps that is rank {}, mostly because of {}.",
                  format_duration(excess_ns), worst->second.steps, result.stragglers.size(),
                  worst->first, name_of(cause)),
      "The others wait for it. Compare its ledger with theirs, and even out its input or its work.",
      excess_ns};
}

}  // namespace stepbench::rules
