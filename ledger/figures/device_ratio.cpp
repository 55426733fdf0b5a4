#include "stepbench/ledger/figures/device_ratio.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "stepbench/ledger/figures/judge.hpp"
#include "stepbench/stats/between_runs.hpp"

namespace stepbench {
namespace {

struct Pairs {
  std::vector<double> first;
  std::vector<double> second;
};

// Events tick in steps of up to a microsecond. A median would stick to one tick, and a mean would
// follow one interruption.
double trimmed_mean(stats::Series times) {
  std::vector<double> sorted(times.begin(), times.end());
  std::ranges::sort(sorted);
  const std::size_t cut = sorted.size() / 10;
  return stats::mean(stats::Series{sorted}.subspan(cut, sorted.size() - 2 * cut));
}

std::vector<Pairs> pairs_by_round(const Rounds& all, std::size_t arm, bool throttled_too) {
  std::vector<Pairs> rounds;
  for (const Round& round : all.rounds) {
    const std::vector<double>& first = round.records[0].device_ns;
    const std::vector<double>& second = round.records[arm].device_ns;
    Pairs pairs;
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
      if (!throttled_too && (first[i] < 0 || second[i] < 0)) continue;
      pairs.first.push_back(std::abs(first[i]));
      pairs.second.push_back(std::abs(second[i]));
    }
    if (!pairs.first.empty()) rounds.push_back(std::move(pairs));
  }
  return rounds;
}

}  // namespace

// Each process gives one value of the ratio. A single one gives a value for each of ten parts.
std::optional<DeviceComparison> device_ratio(const Rounds& all, std::size_t arm) {
  std::vector<Pairs> rounds = pairs_by_round(all, arm, false);
  if (rounds.empty()) rounds = pairs_by_round(all, arm, true);
  if (rounds.empty()) return std::nullopt;
  DeviceComparison device;
  std::vector<double> log_ratios;
  for (const auto& [first, second] : rounds) {
    device.pairs += std::ssize(first);
    const std::size_t parts = rounds.size() > 1 ? 1 : std::min<std::size_t>(first.size(), 10);
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t from = part * first.size() / parts;
      const std::size_t count = (part + 1) * first.size() / parts - from;
      log_ratios.push_back(std::log(trimmed_mean(stats::Series{second}.subspan(from, count)) /
                                    trimmed_mean(stats::Series{first}.subspan(from, count))));
    }
  }
  device.ratio = std::exp(stats::mean(log_ratios));
  if (log_ratios.size() < 2) return device;
  const auto [low, high] =
      stats::centre_of(log_ratios, confidence_for(all.names.size() - 1)).interval;
  device.ratio_ci = {std::exp(low), std::exp(high)};
  return device;
}

}  // namespace stepbench
