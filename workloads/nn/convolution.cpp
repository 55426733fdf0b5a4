#include <algorithm>

#include "stepbench/workloads/math/floats.hpp"
#include "stepbench/workloads/nn/layer.hpp"

namespace stepbench::nn {
namespace {

// A dense layer applied to every 3×3 patch of the image ("im2col").
class Convolution final : public Layer {
 public:
  Convolution(const std::string& name, ImageShape input, Index filters)
      : input_{input},
        side_{input.side - 2},
        dense_{dense(name, 9 * input.channels, filters, true)},
        gather_{name + "/patches"},
        scatter_{name + "/grad_patches"} {}

  Index outputs() const override { return side_ * side_ * dense_->outputs(); }
  Index weight_count() const override { return dense_->weight_count(); }
  void initialise(std::span<float> weights, std::uint64_t seed) const override {
    dense_->initialise(weights, seed);
  }

  void forward(const Pass& pass) override {
    patches_.resize(pass.examples * patch_values());
    pass.compute.op(
        gather_, pass.examples, {.bytes = moved_bytes(pass)}, [&](Index first, Index count) {
          for_each_run(first, count, [&](Index image_at, Index patch_at, Index length) {
            // The length is a multiple of 3. For 3 itself, a constant size avoids a library call.
            if (length == 3)
              return static_cast<void>(std::copy_n(pass.input + image_at, 3, &patches_[patch_at]));
            std::copy_n(pass.input + image_at, length, &patches_[patch_at]);
          });
        });
    dense_->forward(over_patches(pass));
  }

  void backward(const Pass& pass, const Gradients& gradients) override {
    if (gradients.input == nullptr) return dense_->backward(over_patches(pass), gradients);
    patch_slopes_.resize(patches_.size());
    dense_->backward(over_patches(pass),
                     {gradients.output, gradients.weights, patch_slopes_.data()});
    const Work size{.flops = std::ssize(patches_), .bytes = moved_bytes(pass)};
    pass.compute.op(scatter_, pass.examples, size, [&](Index first, Index count) {
      std::fill_n(gradients.input + first * image_values(), count * image_values(), 0.0F);
      for_each_run(first, count, [&](Index image_at, Index patch_at, Index length) {
        for (Index i = 0; i < length; ++i)
          gradients.input[image_at + i] += patch_slopes_[patch_at + i];
      });
    });
  }

 private:
  Index image_values() const { return input_.side * input_.side * input_.channels; }
  Index patch_values() const { return side_ * side_ * 9 * input_.channels; }

  Index moved_bytes(const Pass& pass) const {
    return 4 * pass.examples * (image_values() + patch_values());
  }

  Pass over_patches(const Pass& pass) const {
    return {pass.compute, pass.examples * side_ * side_, pass.weights, patches_.data(),
            pass.output};
  }

  // Each row of a patch is contiguous both in the image and among the patches.
  template <class Visit>
  void for_each_run(Index first, Index count, Visit visit) const {
    const Index length = 3 * input_.channels;
    Index patch_at = first * patch_values();
    for (Index example = first; example < first + count; ++example) {
      for (Index y = 0; y < side_; ++y) {
        for (Index x = 0; x < side_; ++x) {
          for (Index row = y; row < y + 3; ++row, patch_at += length) {
            visit(example * image_values() + (row * input_.side + x) * input_.channels, patch_at,
                  length);
          }
        }
      }
    }
  }

  ImageShape input_;
  Index side_;
  std::unique_ptr<Layer> dense_;
  SpanName gather_;
  SpanName scatter_;
  math::Floats patches_;
  math::Floats patch_slopes_;
};

}  // namespace

std::unique_ptr<Layer> convolution(const std::string& name, ImageShape input, Index filters) {
  return std::make_unique<Convolution>(name, input, filters);
}

}  // namespace stepbench::nn
