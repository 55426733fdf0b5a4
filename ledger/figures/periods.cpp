#include "stepbench/ledger/figures/periods.hpp"

#include <cstdint>

namespace stepbench {

std::vector<double> consecutive_samples(const Facts& facts) {
  const Warmup& warmup = facts.warmup;
  const bool joined = facts.calls_per_sample == 1 && warmup.calls == std::ssize(warmup.samples_ns);
  const stats::Series before =
      stats::Series{warmup.samples_ns}.last(joined ? warmup.samples_ns.size() / 2 : 0);
  std::vector<double> samples(before.begin(), before.end());
  samples.insert(samples.end(), facts.samples_ns.begin(), facts.samples_ns.end());
  return samples;
}

std::vector<stats::Recurrence> recurrences_in(const Facts& facts) {
  if (facts.pace && facts.pace->in_blocks()) return {};  // single steps have no times of their own
  return facts.periodic_costs.empty() ? stats::find_recurrences(consecutive_samples(facts))
                                      : as_recurrences(facts.periodic_costs);
}

std::vector<PeriodicCost> as_costs(std::span<const stats::Recurrence> recurrences) {
  std::vector<PeriodicCost> costs;
  for (const auto& [period, extra, exact] : recurrences)
    costs.push_back({static_cast<std::int64_t>(period), extra, exact});
  return costs;
}

std::vector<stats::Recurrence> as_recurrences(std::span<const PeriodicCost> costs) {
  std::vector<stats::Recurrence> recurrences;
  for (const auto& [period, extra_ns, exact] : costs)
    recurrences.push_back({static_cast<std::size_t>(period), extra_ns, exact});
  return recurrences;
}

double mean_of_whole_periods(const Facts& facts) {
  const stats::Series samples = facts.samples_ns;
  const std::size_t period = stats::common_period(as_recurrences(facts.periodic_costs));
  const std::size_t whole = samples.size() / period * period;
  return stats::mean(whole == 0 ? samples : samples.last(whole));
}

}  // namespace stepbench
