#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define STEPBENCH_EVERYWHERE __host__ __device__
#else
#define STEPBENCH_EVERYWHERE
#endif

// The arithmetic of our CUDA kernels. Each struct is a kernel's arguments, and its call is the work
// of thread `i`. Threads are independent, so the host can run the same code in a loop, which is how
// it is tested. Matrices are row-major. This file is C++17, for nvcc.
namespace stepbench::mnist::kernels {

/// A thread for each value.
struct AddBias {
  float* values;
  const float* bias;
  int columns;
  bool relu;

  STEPBENCH_EVERYWHERE void operator()(int i) const {
    const float sum = values[i] + bias[i % columns];
    values[i] = relu && sum < 0 ? 0 : sum;
  }
};

/// A thread for each value.
struct ReluGradient {
  float* slopes;
  const float* output;

  STEPBENCH_EVERYWHERE void operator()(int i) const {
    if (!(output[i] > 0)) slopes[i] = 0;
  }
};

/// A thread for each column, adding in the order of the rows: the result is the same on every run.
struct ColumnSums {
  const float* matrix;
  float* sums;
  int rows;
  int columns;

  STEPBENCH_EVERYWHERE void operator()(int i) const {
    float sum = 0;
    for (int row = 0; row < rows; ++row) sum += matrix[row * columns + i];
    sums[i] = sum;
  }
};

STEPBENCH_EVERYWHERE inline int first_largest(const float* values, int count) {
  int best = 0;
  for (int i = 1; i < count; ++i) best = values[i] > values[best] ? i : best;
  return best;
}

/// A thread for each example.
struct ArgMax {
  const float* logits;
  std::uint8_t* answers;
  int classes;

  STEPBENCH_EVERYWHERE void operator()(int i) const {
    const int first = i * classes;
    answers[i] = static_cast<std::uint8_t>(first_largest(logits + first, classes));
  }
};

/// A thread for each example. `scores` gets two columns: its loss, and 1 if it was classified
/// correctly.
struct CrossEntropy {
  const float* logits;
  const std::uint8_t* labels;
  float* slopes;
  float* scores;
  int examples;
  int classes;

  STEPBENCH_EVERYWHERE void operator()(int i) const {
    constexpr float lowest_exponent = -50;  // as on the CPU
    const int first = i * classes;
    const float* row = logits + first;
    float* slope = slopes + first;
    const int best = first_largest(row, classes);
    float sum = 0;
    for (int c = 0; c < classes; ++c) {
      slope[c] = expf(fmaxf(row[c] - row[best], lowest_exponent));
      sum += slope[c];
    }
    const auto count = static_cast<float>(examples);
    for (int c = 0; c < classes; ++c) slope[c] /= sum * count;
    slope[labels[i]] -= 1 / count;
    const int score = 2 * i;
    scores[score] = logf(sum) + row[best] - row[labels[i]];
    scores[score + 1] = best == labels[i] ? 1 : 0;
  }
};

/// Adam's step counter. It lives on the device, since a graph replays its kernels' arguments
/// unchanged.
struct AdamClock {
  double steps;
  float rate;  ///< with this step's bias correction in it
};

inline constexpr double adam_rate = 0.001;
inline constexpr double adam_beta1 = 0.9;
inline constexpr double adam_beta2 = 0.999;
inline constexpr float adam_epsilon = 1e-7F;

/// One thread.
struct AdamTick {
  AdamClock* clock;

  STEPBENCH_EVERYWHERE void operator()(int /*i*/) const {
    const double t = ++clock->steps;
    clock->rate =
        static_cast<float>(adam_rate * sqrt(1 - pow(adam_beta2, t)) / (1 - pow(adam_beta1, t)));
  }
};

/// A thread for each weight.
struct Adam {
  float* weights;
  const float* gradient;
  float* mean;
  float* variance;
  const AdamClock* clock;

  STEPBENCH_EVERYWHERE void operator()(int i) const {
    mean[i] += (gradient[i] - mean[i]) * (1 - static_cast<float>(adam_beta1));
    variance[i] += (gradient[i] * gradient[i] - variance[i]) * (1 - static_cast<float>(adam_beta2));
    weights[i] -= clock->rate * mean[i] / (sqrtf(variance[i]) + adam_epsilon);
  }
};

}  // namespace stepbench::mnist::kernels

/// Calls KERNEL(struct, the kernel's name in traces) for each.
#define STEPBENCH_MLP_KERNELS(KERNEL)     \
  KERNEL(AddBias, mlp_add_bias)           \
  KERNEL(ReluGradient, mlp_relu_gradient) \
  KERNEL(ColumnSums, mlp_column_sums)     \
  KERNEL(ArgMax, mlp_arg_max)             \
  KERNEL(CrossEntropy, mlp_cross_entropy) \
  KERNEL(AdamTick, mlp_adam_tick)         \
  KERNEL(Adam, mlp_adam)
