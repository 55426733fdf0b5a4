#include "stepbench/stats/distributions.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>

namespace stepbench::stats {
namespace {

using DoublePrecision = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

double t_quantile(double probability, double degrees_of_freedom) {
  return quantile(boost::math::students_t_distribution<double, DoublePrecision>{degrees_of_freedom},
                  probability);
}

std::int64_t binomial_quantile(double probability, std::int64_t trials, double chance) {
  std::int64_t low = 0;
  for (std::int64_t high = trials; low < high;) {
    const std::int64_t k = low + (high - low) / 2;
    const double at_most_k = boost::math::ibetac(
        static_cast<double>(k + 1), static_cast<double>(trials - k), chance, DoublePrecision{});
    if (at_most_k >= probability) {
      high = k;
    } else {
      low = k + 1;
    }
  }
  return low;
}

}  // namespace stepbench::stats
