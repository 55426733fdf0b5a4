#pragma once

#include <cstdint>

namespace stepbench::stats {

/// The value that Student's t stays below with this probability.
double t_quantile(double probability, double degrees_of_freedom);

/// The smallest count k with P(Binomial(trials, chance) <= k) >= probability.
std::int64_t binomial_quantile(double probability, std::int64_t trials, double chance);

}  // namespace stepbench::stats
