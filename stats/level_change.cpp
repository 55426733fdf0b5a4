#include "stepbench/stats/level_change.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "stepbench/stats/autocorrelation.hpp"

namespace stepbench::stats {
namespace {

using Kind = LevelChange::Kind;

// One shape of change, fitted to the blocks' levels by least squares.
struct Fit {
  Kind kind = Kind::shift;
  std::vector<double> curve{};  ///< 1 where the change is largest, and 0 where there is none
  double scale = 0;
  double explained = 0;  ///< the sum of squares that it accounts for
};

Fit fit_curve(Series levels, Kind kind, std::vector<double> curve) {
  const double centre = mean(curve);
  double squares = 0;
  double products = 0;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    squares += (curve[i] - centre) * (curve[i] - centre);
    products += (curve[i] - centre) * levels[i];
  }
  return {kind, std::move(curve), products / squares, products * products / squares};
}

Fit best_fit(Series levels) {
  const std::size_t count = levels.size();
  const auto span = static_cast<double>(count);
  Fit best;
  const auto consider = [&](Kind kind, double weight, auto shape) {
    std::vector<double> curve(count);
    for (std::size_t i = 0; i < count; ++i) curve[i] = shape(static_cast<double>(i));
    Fit fit = fit_curve(levels, kind, std::move(curve));
    if (weight * fit.explained > best.explained) best = std::move(fit);
  };
  for (std::size_t block = 1; block < count; ++block) {
    const auto at = static_cast<double>(block);
    consider(Kind::settling, 1, [&](double i) { return std::max(1 - i / at, 0.0); });
    consider(Kind::settling, 1, [&](double i) { return std::exp(-2 * i / at); });
    // A short stretch at the end is a burst of noise as often as it is a new level.
    if (count - block < std::max<std::size_t>(count / 8, 4)) continue;
    consider(Kind::shift, 1, [&](double i) { return i < at ? 1.0 : 0.0; });
    consider(Kind::drift, 1, [&](double i) { return std::min((span - i) / (span - at + 1), 1.0); });
  }
  // An excursion has one more parameter, so it must fit clearly better.
  const std::size_t stride = count / 25 + 1;
  for (std::size_t from = stride; from < count; from += stride) {
    for (std::size_t until = from + count / 5 + 1; until < count; until += stride) {
      consider(Kind::excursion, 0.8, [&](double i) {
        return static_cast<double>(from) <= i && i < static_cast<double>(until) ? 1.0 : 0.0;
      });
    }
  }
  return best;
}

std::vector<double> residuals_of(Series levels, const Fit& fit) {
  std::vector<double> residuals(levels.size());
  for (std::size_t i = 0; i < levels.size(); ++i)
    residuals[i] = levels[i] - fit.scale * fit.curve[i];
  return residuals;
}

// Pulls in blocks that lie far from their neighbours: bursts of noise, which would otherwise hide a
// small change or pass for one.
std::vector<double> without_bursts(Series levels) {
  constexpr std::size_t neighbours = 7;
  if (levels.size() < 3 * neighbours) return {levels.begin(), levels.end()};
  std::vector<double> local(levels.size());
  std::vector<double> steps(levels.size() - 1);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const std::size_t from = std::clamp(i, neighbours / 2, levels.size() - 1 - neighbours / 2);
    local[i] = median(levels.subspan(from - neighbours / 2, neighbours));
    if (i > 0) steps[i - 1] = std::abs(levels[i] - levels[i - 1]);
  }
  const double reach = 3 * median(steps);
  for (std::size_t i = 0; i < levels.size(); ++i)
    local[i] = std::clamp(levels[i], local[i] - reach, local[i] + reach);
  return local;
}

// Compares what the fit explains with the long-run variance of what it leaves, so that noise whose
// level wanders needs a larger change than independent noise does. The bar is high because the
// best of many fits was chosen, and higher where few blocks estimate that variance.
bool beyond_noise(Series levels, const Fit& fit) {
  const std::vector<double> residuals = residuals_of(levels, fit);
  const double deviation = standard_deviation(residuals);
  const double tau = autocorrelation_time(residuals);
  const double independent = static_cast<double>(levels.size()) / tau;
  return fit.explained > (18 + 550 / independent) * tau * deviation * deviation;
}

}  // namespace

// The lower of a block's two middle samples, which is a fast one even if every second is slow.
std::vector<double> block_levels(Series series, std::size_t length) {
  std::vector<double> levels;
  std::vector<double> block;
  for (std::size_t i = 0; i + length <= series.size(); i += length) {
    const Series samples = series.subspan(i, length);
    block.assign(samples.begin(), samples.end());
    const auto middle = block.begin() + (std::ssize(block) - 1) / 2;
    std::ranges::nth_element(block, middle);
    levels.push_back(*middle);
  }
  return levels;
}

std::size_t block_length(std::size_t samples) {
  return std::max<std::size_t>((samples + 127) / 128 * 2, 2);
}

std::optional<LevelChange> find_level_change(Series logs, double negligible) {
  if (logs.size() < 16) return std::nullopt;
  const std::size_t length = block_length(logs.size());
  const std::vector<double> levels = without_bursts(block_levels(logs, length));
  const Fit fit = best_fit(levels);
  if (fit.curve.empty() || !beyond_noise(levels, fit)) return std::nullopt;

  const double last = fit.curve.back();
  LevelChange change{fit.kind, fit.scale * (last - fit.curve.front()), 0, logs.size()};
  if (fit.kind == Kind::drift) return change;
  if (fit.kind == Kind::excursion) {
    const auto from = static_cast<std::size_t>(std::ranges::find(fit.curve, 1) - fit.curve.begin());
    const auto until = from + static_cast<std::size_t>(std::ranges::count(fit.curve, 1));
    return LevelChange{fit.kind, fit.scale, from * length, until * length};
  }
  const auto over = std::ranges::find_if(
      fit.curve, [&](double left) { return left * std::abs(fit.scale) < negligible; });
  const auto block = static_cast<std::size_t>(over - fit.curve.begin());
  if (fit.kind == Kind::settling && 8 * block > 7 * levels.size()) {
    change.kind = Kind::drift;
  } else {
    change.end = std::min(block * length + length / 2, logs.size());
  }
  return change;
}

}  // namespace stepbench::stats
