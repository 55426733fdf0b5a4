#include <algorithm>
#include <array>

#include "stepbench/workloads/nn/layer.hpp"

namespace stepbench::nn {
namespace {

// Without a branch or aliasing, so that it is vectorised.
void take_slopes(const float* __restrict values, const float* __restrict maxima,
                 float* __restrict slopes, float* __restrict taken, Index count) {
  for (Index i = 0; i < count; ++i) {
    const float slope = slopes[i];
    const bool holds = values[i] == maxima[i];
    taken[i] = holds ? slope : 0.0F;
    slopes[i] = holds ? 0.0F : slope;
  }
}

class MaxPool final : public Layer {
 public:
  MaxPool(const std::string& name, ImageShape input)
      : input_{input}, side_{input.side / 2}, forward_{name}, backward_{name + "/grad_input"} {}

  Index outputs() const override { return side_ * side_ * input_.channels; }

  void forward(const Pass& pass) override {
    pass.compute.op(forward_, pass.examples,
                    Work{.bytes = 4 * pass.examples * (inputs() + outputs())},
                    [&](Index first, Index count) {
                      for_each_window(first, count, [&](Index out, const Corners& in) {
                        for (Index c = 0; c < input_.channels; ++c) {
                          pass.output[out + c] =
                              std::max(std::max(pass.input[in[0] + c], pass.input[in[1] + c]),
                                       std::max(pass.input[in[2] + c], pass.input[in[3] + c]));
                        }
                      });
                    });
  }

  void backward(const Pass& pass, const Gradients& gradients) override {
    pass.compute.op(
        backward_, pass.examples, Work{.bytes = 4 * pass.examples * (inputs() + outputs())},
        [&](Index first, Index count) {
          std::fill_n(gradients.input + first * inputs(), count * inputs(), 0.0F);
          for_each_window(first, count, [&](Index out, const Corners& in) {
            // If several inputs tie for the maximum, the first gets the whole gradient.
            for (const Index corner : in) {
              take_slopes(pass.input + corner, pass.output + out, gradients.output + out,
                          gradients.input + corner, input_.channels);
            }
          });
        });
  }

 private:
  using Corners = std::array<Index, 4>;

  Index inputs() const { return input_.side * input_.side * input_.channels; }

  template <class Visit>
  void for_each_window(Index first, Index count, Visit visit) const {
    const Index right = input_.channels;
    const Index down = input_.side * input_.channels;
    Index out = first * outputs();
    for (Index example = first; example < first + count; ++example) {
      for (Index y = 0; y < side_; ++y) {
        for (Index x = 0; x < side_; ++x, out += input_.channels) {
          const Index in = example * inputs() + 2 * y * down + 2 * x * right;
          visit(out, Corners{in, in + right, in + down, in + down + right});
        }
      }
    }
  }

  ImageShape input_;
  Index side_;
  SpanName forward_;
  SpanName backward_;
};

}  // namespace

std::unique_ptr<Layer> max_pool(const std::string& name, ImageShape input) {
  return std::make_unique<MaxPool>(name, input);
}

}  // namespace stepbench::nn
