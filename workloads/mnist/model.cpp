#include "stepbench/workloads/mnist/model.hpp"

#include <algorithm>

namespace stepbench::mnist {
namespace {

class CpuModel final : public Model {
 public:
  CpuModel(Layers layers, const math::Kernels& kernels, std::size_t threads, std::uint64_t seed)
      : network_{std::move(layers), kernels, threads, seed} {}

  void train(const BatchPointer& batch) override {
    score_ = network_.differentiate(batch->pixels.data(), batch->labels);
    network_.update();
  }

  void predict(const BatchPointer& batch) override {
    const float* logits = network_.forward(batch->pixels.data(), std::ssize(batch->labels));
    const Span span{"argmax"};
    answers_.resize(batch->labels.size());
    for (std::ptrdiff_t& answer : answers_) {
      answer = std::max_element(logits, logits + digit_classes) - logits;
      logits += digit_classes;
    }
  }

  nn::Score training_score() override { return score_; }

  nn::Score evaluate(const Batch& batch) override {
    return nn::cross_entropy(network_.forward(batch.pixels.data(), std::ssize(batch.labels)),
                             digit_classes, batch.labels, nullptr);
  }

 private:
  nn::Network network_;
  nn::Score score_;
  std::vector<std::ptrdiff_t> answers_;
};

}  // namespace

Layers mlp_layers() {
  Layers layers;
  layers.push_back(nn::dense("dense1", image_pixels, 128, true));
  layers.push_back(nn::dense("dense2", 128, digit_classes, false));
  return layers;
}

Layers cnn_layers() {
  Layers layers;
  layers.push_back(nn::convolution("conv1", {image_side, 1}, 8));
  layers.push_back(nn::max_pool("pool1", {26, 8}));
  layers.push_back(nn::convolution("conv2", {13, 8}, 16));
  layers.push_back(nn::max_pool("pool2", {11, 16}));
  layers.push_back(nn::dense("dense", layers.back()->outputs(), digit_classes, false));
  return layers;
}

std::unique_ptr<Model> cpu_model(Layers layers, const math::Kernels& kernels, std::size_t threads,
                                 std::uint64_t seed) {
  return std::make_unique<CpuModel>(std::move(layers), kernels, threads, seed);
}

}  // namespace stepbench::mnist
