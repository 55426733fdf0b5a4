#include "stepbench/result/output.hpp"

#include <algorithm>

namespace stepbench {

double tolerance_for(int precision_bits) {
  if (precision_bits > 32) return 1e-9;
  if (precision_bits > 24) return 1e-5;
  if (precision_bits > 11) return 1e-4;
  if (precision_bits > 8) return 1e-2;
  return precision_bits == 8 ? 5e-2 : 0.25;
}

OutputPart output_part(std::size_t count, const std::function<double(std::size_t)>& at,
                       double tolerance) {
  constexpr std::size_t most_stretches = 2048;
  OutputPart part{.shape = count == 1 ? "" : std::to_string(count), .tolerance = tolerance};
  const auto finite = [&](std::size_t i) {
    const double value = at(i);
    part.nans += std::isnan(value) ? 1 : 0;
    return std::isnan(value) ? 0 : std::clamp(value, -largest_output, largest_output);
  };
  const std::size_t stretch = (count + most_stretches - 1) / most_stretches;
  for (std::size_t first = 0; first < count; first += stretch) {
    double sum = part.values.emplace_back(finite(first));
    for (std::size_t i = first + 1; i < std::min(first + stretch, count); ++i) sum += finite(i);
    if (stretch > 1) part.values.push_back(sum / static_cast<double>(stretch));
  }
  return part;
}

}  // namespace stepbench
