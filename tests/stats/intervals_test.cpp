// tests/cli/test_stats.py checks the estimators against SciPy itself.
#include <cmath>
#include <random>

#include "stepbench/stats/autocorrelation.hpp"
#include "stepbench/stats/between_runs.hpp"
#include "stepbench/stats/distributions.hpp"
#include "stepbench/stats/precision_rule.hpp"
#include "stepbench/stats/summary.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench::stats;

namespace {

// Log-normal with a median of 1000, each value correlated with the last.
std::vector<double> series(std::size_t count, double correlation, std::mt19937_64& random,
                           double spread = 0.1) {
  std::normal_distribution<double> normal;
  std::vector<double> values(count);
  double state = normal(random);
  for (double& value : values) {
    state = correlation * state + std::sqrt(1 - correlation * correlation) * normal(random);
    value = 1000 * std::exp(spread * state);
  }
  return values;
}

template <class Covers>
double coverage(int trials, Covers covers) {
  std::mt19937_64 random{7};
  int covered = 0;
  for (int trial = 0; trial < trials; ++trial) covered += covers(random) ? 1 : 0;
  return static_cast<double>(covered) / trials;
}

}  // namespace

TEST_CASE("quantiles of the distributions are SciPy's") {
  CHECK(t_quantile(0.975, 9) == Approx(2.262157162798205));
  CHECK(binomial_quantile(0.025, 100, 0.5) == 40);
  CHECK(binomial_quantile(0.95, 1000, 0.99) == 995);
}

TEST_CASE("the mean's interval is SciPy's, and the robust centre ignores a value that is far off") {
  // scipy.stats.ttest_1samp(values, 0).confidence_interval()
  const std::vector<double> values{1, 2, 3, 4, 5, 6, 7, 8, 9, 100};
  CHECK(centre_of(values, 0.95).interval.high == Approx(36.0697).epsilon(1e-4));
  const Estimate robust = robust_centre_of(values, std::vector<double>(10), 0.95);
  CHECK((robust.interval.contains(5) && robust.interval.high < 9));
}

TEST_CASE("the intervals across processes cover") {
  CHECK(coverage(1000, [](auto& random) {
          return long_run_interval(series(10, 0.5, random))->contains(1000);
        }) >= 0.9);
  CHECK(coverage(2000, [](auto& random) {
          return robust_centre_of(logarithms(series(20, 0, random)), std::vector<double>(20), 0.95)
              .interval.contains(std::log(1000));
        }) == Approx(0.95).margin(0.015));
}

TEST_CASE("processes that agree closely get a narrow interval only on a quiet machine") {
  const std::vector<double> medians(10, 1000);
  CHECK(long_run_interval(medians, 0.001)->high == Approx(1002).epsilon(1e-4));
  CHECK(long_run_interval(medians, 0.04)->contains(1045));
  CHECK(long_run_interval(medians, 0.04)->contains(955));
  CHECK_FALSE(long_run_interval(medians, 0.5)->contains(1060));
}

TEST_CASE("the interval across processes reaches the few fast ones, but not a lone slow one") {
  std::vector<double> medians(10, 1400);
  medians[3] = medians[7] = 1000;
  CHECK(long_run_interval(medians)->contains(1001));
  medians.assign(10, 1000);
  medians[3] = 1400;
  CHECK(long_run_interval(medians)->high < 1010);
}

TEST_CASE("a percentile is withheld until there are samples to bound it") {
  std::mt19937_64 random{1};
  CHECK_FALSE(summarize(series(298, 0, random)).p99_ns);
  const Summary enough = summarize(series(299, 0, random));
  CHECK(enough.p99_ns);
  CHECK(enough.percentiles.back().samples_needed == 2995);
  CHECK_FALSE(summarize(series(5, 0, random)).median_ci_ns);
}

TEST_CASE("an outlier is counted, and stays in the mean") {
  std::vector<double> values(99, 100);
  values.push_back(10100);
  const Summary summary = summarize(values);
  CHECK(summary.outliers.high == 1);
  CHECK(summary.mean_ns == 200);
  CHECK(summary.histogram.above == 1);
}

TEST_CASE("sampling stops at the precision, or when a drift keeps it from improving") {
  std::mt19937_64 random{1};
  const auto advice_for = [](const std::vector<double>& values) {
    PrecisionRule rule{0.01};
    auto advice = PrecisionRule::Advice::go_on;
    for (std::size_t n = 1; n <= values.size() && advice == PrecisionRule::Advice::go_on; ++n) {
      advice = rule.check(Series{values}.first(n));
    }
    return advice;
  };
  std::vector<double> values = series(5000, 0, random);
  CHECK(advice_for(values) == PrecisionRule::Advice::precise);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += static_cast<double>(3 * i);
  CHECK(advice_for(values) == PrecisionRule::Advice::plateau);
}

TEST_CASE("values that were measured badly count for little, whichever way they are off") {
  std::vector<double> values;
  std::vector<double> errors;
  for (int i = 0; i < 30; ++i) {
    const bool noisy = i % 2 == 0;
    values.push_back(0.01 + (noisy ? 0.02 * (i % 7 - 1) : 0.001 * (i % 5 - 2)));
    errors.push_back(noisy ? 0.05 : 0.001);
  }
  const Estimate estimate = robust_centre_of(values, errors, 0.99);
  CHECK((estimate.interval.low > 0.008 && estimate.interval.high < 0.012));
  CHECK(weighted_median(std::vector{3.0, 1.0, 4.0, 2.0}, std::vector(4, 1.0)) == 2.5);
  CHECK(weighted_median(std::vector{1.0, 2.0, 3.0}, std::vector{1.0, 1.0, 1e6}) ==
        Approx(3).margin(1e-3));
}
