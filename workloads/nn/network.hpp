#pragma once

#include <cstdint>
#include <vector>

#include "stepbench/workloads/math/floats.hpp"
#include "stepbench/workloads/nn/layer.hpp"

namespace stepbench::nn {

/// Means over a batch.
struct Score {
  double loss = 0;
  double accuracy = 0;
};

/// Adam (Kingma and Ba, 2015) with Keras's defaults, for the step numbered from 1.
math::AdamStep adam_step(std::int64_t number);

/// Softmax cross-entropy of `logits`. Writes its gradient to `slopes`, unless that is null.
Score cross_entropy(const float* logits, Index classes, std::span<const std::uint8_t> labels,
                    float* slopes);

/// Layers in sequence, as a classifier. It allocates only when a batch is larger than any before.
class Network {
 public:
  Network(std::vector<std::unique_ptr<Layer>> layers, const math::Kernels& kernels,
          std::size_t threads, std::uint64_t seed);

  /// The logits, valid until the next call.
  const float* forward(const float* input, Index examples);
  /// Forward and backward: fills `gradient()`.
  Score differentiate(const float* input, std::span<const std::uint8_t> labels);
  /// One step of Adam along `gradient()`.
  void update();

  Index classes() const { return slots_.back().layer->outputs(); }
  /// The weights of all layers, one layer after another.
  std::span<float> weights() { return weights_; }
  std::span<const float> gradient() const { return gradient_; }

 private:
  struct Slot {
    std::unique_ptr<Layer> layer;
    Index weights_at;
    math::Floats output{};
    math::Floats slopes{};
  };

  Pass pass_of(std::size_t layer, const float* input, Index examples);

  Compute compute_;
  std::vector<Slot> slots_;
  math::Floats weights_;
  math::Floats gradient_;
  math::Floats mean_;
  math::Floats variance_;
  std::int64_t updates_ = 0;
};

}  // namespace stepbench::nn
