#include "stepbench/workloads/nn/network.hpp"

#include <algorithm>
#include <cmath>

namespace stepbench::nn {

math::AdamStep adam_step(std::int64_t number) {
  constexpr double rate = 0.001;
  constexpr double beta1 = 0.9;
  constexpr double beta2 = 0.999;
  const auto t = static_cast<double>(number);
  return {static_cast<float>(rate * std::sqrt(1 - std::pow(beta2, t)) / (1 - std::pow(beta1, t))),
          static_cast<float>(beta1), static_cast<float>(beta2), 1e-7F};
}

Score cross_entropy(const float* logits, Index classes, std::span<const std::uint8_t> labels,
                    float* slopes) {
  constexpr float lowest_exponent = -50;  // avoids denormal gradients in a confident model
  const auto examples = static_cast<float>(labels.size());
  Score score;
  for (const std::uint8_t label : labels) {
    const float* best = std::max_element(logits, logits + classes);
    float sum = 0;
    for (Index c = 0; c < classes; ++c) {
      const float weight = std::exp(std::max(logits[c] - *best, lowest_exponent));
      sum += weight;
      if (slopes != nullptr) slopes[c] = weight;
    }
    score.loss += std::log(sum) + *best - logits[label];
    score.accuracy += best == logits + label ? 1 : 0;
    logits += classes;
    if (slopes == nullptr) continue;
    for (Index c = 0; c < classes; ++c) slopes[c] /= sum * examples;
    slopes[label] -= 1 / examples;
    slopes += classes;
  }
  return {score.loss / examples, score.accuracy / examples};
}

Network::Network(std::vector<std::unique_ptr<Layer>> layers, const math::Kernels& kernels,
                 std::size_t threads, std::uint64_t seed)
    : compute_{kernels, threads} {
  Index count = 0;
  for (std::unique_ptr<Layer>& layer : layers) {
    const Index size = layer->weight_count();
    slots_.push_back({std::move(layer), count});
    count += size;
  }
  for (math::Floats* values : {&weights_, &gradient_, &mean_, &variance_}) values->resize(count);
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    slot.layer->initialise(weights().subspan(slot.weights_at, slot.layer->weight_count()),
                           seed * slots_.size() + i);
  }
}

Pass Network::pass_of(std::size_t layer, const float* input, Index examples) {
  Slot& slot = slots_[layer];
  slot.output.resize(examples * slot.layer->outputs());
  return {compute_, examples, weights_.data() + slot.weights_at,
          layer == 0 ? input : slots_[layer - 1].output.data(), slot.output.data()};
}

const float* Network::forward(const float* input, Index examples) {
  const Span span{"forward", Category::group};
  for (std::size_t i = 0; i < slots_.size(); ++i)
    slots_[i].layer->forward(pass_of(i, input, examples));
  return slots_.back().output.data();
}

Score Network::differentiate(const float* input, std::span<const std::uint8_t> labels) {
  const Index examples = std::ssize(labels);
  const float* logits = forward(input, examples);
  Score score;
  {
    const Span span{"softmax_cross_entropy"};
    for (Slot& slot : slots_) slot.slopes.resize(slot.output.size());
    score = cross_entropy(logits, classes(), labels, slots_.back().slopes.data());
  }
  const Span span{"backward", Category::group};
  for (std::size_t i = slots_.size(); i-- > 0;) {
    Slot& slot = slots_[i];
    slot.layer->backward(pass_of(i, input, examples),
                         {slot.slopes.data(), gradient_.data() + slot.weights_at,
                          i == 0 ? nullptr : slots_[i - 1].slopes.data()});
  }
  return score;
}

void Network::update() {
  const Span span{"adam"};
  // For each weight: twelve operations, four values read and three written.
  declare_work({.flops = 12 * std::ssize(weights_), .bytes = 28 * std::ssize(weights_)});
  compute_.kernels.adam(weights_.data(), gradient_.data(), mean_.data(), variance_.data(),
                        std::ssize(weights_), adam_step(++updates_));
}

}  // namespace stepbench::nn
