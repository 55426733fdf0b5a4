#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "stepbench/support/fields.hpp"

namespace stepbench {

/// One number, array or text in what a step returned.
struct OutputPart {
  std::string name{};   ///< its place, as in "['logits']"; empty for the whole
  std::string shape{};  ///< as in "32×10", without sizes of 1; empty for one number. Or "text", or
                        ///< "nothing"
  /// Two values are equal within this share of their size plus the array's. 0 for integers.
  double tolerance = 0;
  /// All of a small array. Of a large one, a sample, and the mean of each stretch between those.
  /// NaN is 0 here, and infinity is ±`largest_output`.
  std::vector<double> values{};
  std::int64_t nans = 0;
};
STEPBENCH_FIELDS(OutputPart) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(shape, first);
  STEPBENCH_FIELD(tolerance, first);
  STEPBENCH_FIELD(values, first);
  STEPBENCH_FIELD(nans, first);
}

inline constexpr double largest_output = 1e150;

/// What one call returned, to check that the arms of a comparison compute the same. It is not
/// saved.
struct Output {
  std::vector<OutputPart> parts{};  ///< none where the step returns nothing that can be compared
  std::vector<OutputPart> input{};  ///< the batch that the step was given, if any
};
STEPBENCH_FIELDS(Output) {
  STEPBENCH_FIELD(parts, first);
  STEPBENCH_FIELD(input, first);
}

/// The tolerance for floating-point numbers with this many bits of precision, such as 24 for a
/// float. It allows for sums that are taken in another order.
double tolerance_for(int precision_bits);

/// Describes `count` numbers, of which `at(i)` gives each.
OutputPart output_part(std::size_t count, const std::function<double(std::size_t)>& at,
                       double tolerance);

}  // namespace stepbench
