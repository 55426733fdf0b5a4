#pragma once

#include <memory>
#include <vector>

#include "stepbench/workloads/mnist/batches.hpp"
#include "stepbench/workloads/nn/network.hpp"

namespace stepbench::mnist {

/// A classifier of digits, on whichever device.
class Model {
 public:
  virtual ~Model() = default;

  /// One step of training. It may still be running on return; see `wait`.
  virtual void train(const BatchPointer& batch) = 0;
  virtual void predict(const BatchPointer& batch) = 0;
  virtual void wait() {}

  /// A model that looks ahead is shown the next step's batch as soon as this step is queued.
  virtual bool looks_ahead() const { return false; }
  virtual void expect(const BatchPointer& /*next*/) {}

  /// The score on the last training batch, from before its update of the weights.
  virtual nn::Score training_score() = 0;
  virtual nn::Score evaluate(const Batch& batch) = 0;
};

using Layers = std::vector<std::unique_ptr<nn::Layer>>;

/// 784-128-10 with ReLU.
Layers mlp_layers();
/// Two 3×3 convolutions, of 8 and 16 filters, each with ReLU and 2×2 max pooling; then 400-10.
Layers cnn_layers();

std::unique_ptr<Model> cpu_model(Layers layers, const math::Kernels& kernels, std::size_t threads,
                                 std::uint64_t seed);

}  // namespace stepbench::mnist
