#pragma once

#include <memory>
#include <span>
#include <string>

#include "stepbench/workloads/nn/compute.hpp"

namespace stepbench::nn {

/// What a layer works on. Each example's values are contiguous, images as height × width ×
/// channels.
struct Pass {
  Compute& compute;
  Index examples;
  const float* weights;
  const float* input;
  float* output;
};

struct Gradients {
  float* output;  ///< given; the layer may overwrite it
  float* weights;
  float* input;  ///< null for the first layer, which needs none
};

class Layer {
 public:
  virtual ~Layer() = default;

  /// The number of output values for one example.
  virtual Index outputs() const = 0;
  virtual Index weight_count() const { return 0; }
  virtual void initialise(std::span<float> /*weights*/, std::uint64_t /*seed*/) const {}

  virtual void forward(const Pass& pass) = 0;
  /// Call it after `forward` on the same pass.
  virtual void backward(const Pass& pass, const Gradients& gradients) = 0;
};

struct ImageShape {
  Index side;
  Index channels;
};

/// Weights are inputs × outputs, then the biases: Glorot-uniform and 0 at first, as in Keras.
std::unique_ptr<Layer> dense(const std::string& name, Index inputs, Index outputs, bool relu);
/// 3×3 without padding, then ReLU.
std::unique_ptr<Layer> convolution(const std::string& name, ImageShape input, Index filters);
/// 2×2; an odd last row and column are dropped.
std::unique_ptr<Layer> max_pool(const std::string& name, ImageShape input);

}  // namespace stepbench::nn
