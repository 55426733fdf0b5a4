#include "stepbench/ledger/figures/stragglers.hpp"

#include <algorithm>
#include <map>

namespace stepbench {
namespace {

struct Part {
  std::int64_t rank;
  const StepLedger* step;

  Ns row(Category category) const { return step->ledger_ns[category].value_or(0); }
  // Collectives make the ranks' wall times agree, so those alone would show no straggler.
  Ns own_ns() const { return step->wall_ns - row(Category::collective); }
};

template <class Figure>
Ns excess_over_others(const Part& slowest, std::span<const Part> parts, Figure figure) {
  std::vector<Ns> others;
  for (const Part& part : parts) {
    if (&part != &slowest) others.push_back(figure(part));
  }
  std::ranges::sort(others);
  return figure(slowest) - (others[(others.size() - 1) / 2] + others[others.size() / 2]) / 2;
}

Straggler straggler_among(std::span<const Part> parts) {
  const Part& slowest = *std::ranges::max_element(parts, {}, &Part::own_ns);
  Straggler straggler{
      .step = slowest.step->index,
      .rank = slowest.rank,
      .excess_ns = excess_over_others(slowest, parts, [](const Part& p) { return p.own_ns(); })};
  for (const Category row : ledger_rows) {
    if (row == Category::collective) continue;
    const Ns excess = excess_over_others(slowest, parts, [&](const Part& p) { return p.row(row); });
    if (excess <= straggler.cause_ns) continue;
    straggler.cause = row;
    straggler.cause_ns = excess;
  }
  const auto collective = [](const Part& part) { return part.row(Category::collective); };
  const Ns least = collective(std::ranges::min(parts, {}, collective));
  for (const Part& part : parts) {
    straggler.ranks.push_back(
        {part.rank, part.step->wall_ns, collective(part), collective(part) - least});
  }
  return straggler;
}

}  // namespace

std::vector<Straggler> find_stragglers(std::span<const Result> ranks) {
  std::map<std::int64_t, std::vector<Part>> by_index;
  for (const Result& result : ranks) {
    const Imported& source = *result.source;
    for (const StepLedger& step : result.steps) {
      if (std::ranges::count(source.left_out, step.index, &LeftOutStep::index) > 0) continue;
      std::vector<Part>& parts = by_index[step.index];
      if (parts.empty() || parts.back().rank != source.rank) parts.push_back({*source.rank, &step});
    }
  }
  std::vector<Straggler> stragglers;
  for (const auto& [index, parts] : by_index) {
    if (parts.size() > 1) stragglers.push_back(straggler_among(parts));
  }
  return stragglers;
}

}  // namespace stepbench
