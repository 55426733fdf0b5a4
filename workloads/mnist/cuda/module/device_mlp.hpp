#pragma once

#include <cublas_v2.h>

#include <array>
#include <span>

#include "stepbench/tracers/host/span.hpp"
#include "stepbench/workloads/mnist/cuda/kernels.hpp"
#include "stepbench/workloads/mnist/cuda/module/handles.hpp"

namespace stepbench::mnist {

/// A batch in device memory.
struct DeviceBatch {
  cuda::DeviceArray<float> pixels;
  cuda::DeviceArray<std::uint8_t> labels;
  int examples = 0;
};

/// The 784-128-10 network on the device. Each function only queues work on the stream, so that any
/// of them can be captured in a graph.
class DeviceMlp {
 public:
  DeviceMlp(std::span<const float> weights, int most_examples, cudaStream_t stream);

  void forward(const DeviceBatch& batch);
  /// After `forward`: leaves the sums of the losses and of the right answers in `sums`.
  void score(const DeviceBatch& batch, float* sums);
  /// After `forward`.
  void classify(const DeviceBatch& batch, std::uint8_t* answers);
  /// After `score`: the backward pass and Adam.
  void learn(const DeviceBatch& batch);

 private:
  struct Dense {
    int inputs;
    int outputs;
    bool relu;
    SpanName matmul, bias, bias_gradient, weight_gradient;
    int weights_at = 0;
    int bias_at = 0;
    cuda::DeviceArray<float> output{};
    cuda::DeviceArray<float> slopes{};
  };

  struct Operand {
    const float* data;
    bool transposed = false;
  };

  /// out (rows × columns) = left (rows × depth) · right (depth × columns), all row-major.
  void multiply(Operand left, Operand right, float* out, int rows, int depth, int columns);
  void launch(const auto& kernel, int threads);
  void backward(const Dense& layer, const float* input, int examples);

  cudaStream_t stream_;
  int weight_count_;
  std::array<Dense, 2> layers_;
  cuda::DeviceArray<float> weights_, gradient_, mean_, variance_, scores_;
  cuda::DeviceArray<kernels::AdamClock> clock_;
  cuda::DeviceArray<char> workspace_;
  cuda::Handle<cublasHandle_t, cublasDestroy> blas_;
};

}  // namespace stepbench::mnist
