#include "stepbench/ledger/figures/round_parts.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace stepbench {

stats::Series RoundPart::samples(std::size_t arm) const {
  const auto block = static_cast<std::size_t>(round_->plan.block);
  return stats::Series{round_->arms[arm].samples_ns}.subspan(first_ * block, turns_ * block);
}

stats::Series RoundPart::turn(std::size_t arm, std::size_t index) const {
  const auto block = static_cast<std::size_t>(round_->plan.block);
  return samples(arm).subspan(index * block, block);
}

std::span<const std::vector<double>> RoundPart::lead_ins(std::size_t arm) const {
  return std::span{round_->records[arm].lead_ins_ns}.subspan(first_, turns_);
}

double RoundPart::typical_log_ratio(std::size_t arm, double probability) const {
  const auto level = [&](std::size_t side, std::size_t index) {
    return std::max(stats::quantile(turn(side, index), probability), 1e-3);
  };
  std::vector<double> ratios(turns_);
  for (std::size_t i = 0; i < turns_; ++i) ratios[i] = std::log(level(arm, i) / level(0, i));
  return stats::weighted_median(ratios, weights_of_turns(arm));
}

double RoundPart::typical_error(std::size_t arm) const {
  const std::vector<double> weights = weights_of_turns(arm);
  return 1 / std::sqrt(std::reduce(weights.begin(), weights.end()));
}

std::vector<double> RoundPart::weights_of_turns(std::size_t arm) const {
  constexpr double least_scatter = 0.003;
  // Of the faster two thirds, which is where the median lies. Two samples cannot show it.
  const auto scatter = [&](std::size_t side, std::size_t index) {
    const stats::Series times = turn(side, index);
    if (times.size() < 3) return 0.0;
    return std::log(std::max(stats::quantile(times, 2.0 / 3), 1e-3) /
                    std::max(std::ranges::min(times), 1e-3));
  };
  std::vector<double> weights(turns_);
  for (std::size_t i = 0; i < turns_; ++i)
    weights[i] = std::pow(std::hypot(scatter(0, i), scatter(arm, i)) + least_scatter, -2);
  return weights;
}

double RoundPart::periodic_factor(std::size_t arm) const {
  std::vector<std::vector<double>> by_place(round_->plan.block);
  std::size_t place = 0;
  for (std::size_t i = 0; i < turns_; ++i) {
    place += lead_ins(arm)[i].size();
    const double level = std::max(stats::median(turn(arm, i)), 1e-3);
    for (const double time : turn(arm, i))
      by_place[place++ % by_place.size()].push_back(time / level);
  }
  std::vector<double> medians(by_place.size());
  std::ranges::transform(by_place, medians.begin(),
                         [](const auto& times) { return stats::median(times); });
  return std::max(stats::mean(medians), 1e-3);
}

double RoundPart::mean_ns(std::size_t arm, bool lead_in_stalls) const {
  const stats::Series timed = samples(arm);
  std::vector<double> untimed;
  for (const auto& lead_in : lead_ins(arm))
    untimed.insert(untimed.end(), lead_in.begin(), lead_in.end());
  if (!lead_in_stalls || untimed.size() < 3) return std::max(stats::mean(timed), 1e-3);

  // Stalls are counted among all calls, and the other calls count with the mean of the timed ones.
  const double stall_ns = 8 * std::max(stats::median(timed), stats::median(untimed));
  std::vector<double> ordinary;
  std::vector<double> stalls;
  std::ranges::partition_copy(timed, std::back_inserter(ordinary), std::back_inserter(stalls),
                              [&](double time) { return time <= stall_ns; });
  std::ranges::copy_if(untimed, std::back_inserter(stalls),
                       [&](double time) { return time > stall_ns; });
  const double usual_ns = std::max(stats::mean(ordinary), 1e-3);
  if (stalls.empty()) return usual_ns;
  const double share =
      static_cast<double>(stalls.size()) / static_cast<double>(timed.size() + untimed.size());
  return std::lerp(usual_ns, stats::mean(stalls), share);
}

std::vector<double> RoundPart::stalls_ns(std::size_t arm) const {
  const double usual_ns = stats::median(samples(arm));
  std::vector<double> stalls(turns_);
  for (std::size_t i = 0; i < turns_; ++i) {
    const auto [least, most] = std::ranges::minmax(turn(arm, i));
    stalls[i] = most - (round_->plan.block < 3 ? usual_ns : std::max(usual_ns, least));
  }
  return stalls;
}

std::vector<RoundPart> parts_of(const Rounds& all, std::size_t wanted_turns) {
  std::vector<RoundPart> parts;
  for (const Round& round : all.rounds) {
    const std::size_t turns = round.records.front().lead_ins_ns.size();
    const std::size_t count =
        all.fresh_processes ? 1
                            : std::min(turns, std::clamp<std::size_t>(turns / wanted_turns, 5, 10));
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t first = turns * i / count;
      parts.emplace_back(round, first, turns * (i + 1) / count - first);
    }
  }
  return parts;
}

}  // namespace stepbench
