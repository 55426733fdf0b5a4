#pragma once

#include <optional>
#include <string_view>

#include "stepbench/trace/work.hpp"

namespace stepbench {

/// What a GPU's maker rates it at: TFLOP/s without sparsity, and TB/s. 0: it has no such units.
struct GpuPeaks {
  std::string_view model;  ///< a part of the name that its driver reports
  double float64, float32, tfloat32, float16, bfloat16, float8, int8;
  double terabytes_per_second;
  std::string_view source;

  std::optional<double> flops_per_second(NumberType type) const;
};

/// Null for a GPU that is not listed.
const GpuPeaks* peaks_of_gpu(std::string_view name);

}  // namespace stepbench
