#pragma once

#include <cstddef>

namespace stepbench::math {

using Index = std::ptrdiff_t;

/// A row-major matrix that does not own its memory. Its rows start `stride` floats apart.
struct MatrixView {
  const float* data;
  Index rows;
  Index columns;
  Index stride;
};

struct AdamStep {
  float rate;  ///< with the bias correction for this step in it
  float beta1;
  float beta2;
  float epsilon;
};

/// The models' arithmetic, built for one instruction set. Results are dense and row-major. Values
/// too small for a normal float are taken as 0, and the thread's floating-point mode is restored
/// afterwards.
struct Kernels {
  void (*a_times_b)(MatrixView a, MatrixView b, float* out);
  void (*a_transposed_times_b)(MatrixView a, MatrixView b, float* out);
  void (*a_times_b_transposed)(MatrixView a, MatrixView b, float* out);
  /// Adds `bias` to each row, then applies ReLU if asked.
  void (*add_bias)(float* values, Index rows, Index columns, const float* bias, bool relu);
  /// Zeroes the gradient wherever ReLU's output was 0.
  void (*relu_gradient)(float* gradient, const float* output, Index count);
  void (*column_sums)(MatrixView a, float* out);
  void (*adam)(float* weights, const float* gradient, float* mean, float* variance, Index count,
               AdamStep step);
};

}  // namespace stepbench::math
