#include "stepbench/workloads/math/floats.hpp"

#include <random>

namespace stepbench::math {

void fill_uniform(std::span<float> values, float limit, std::uint64_t seed) {
  std::mt19937_64 random{seed};  // the standard fixes its output, but not that of the distributions
  for (float& value : values) value = (static_cast<float>(random() >> 40) * 0x1p-23F - 1) * limit;
}

}  // namespace stepbench::math
