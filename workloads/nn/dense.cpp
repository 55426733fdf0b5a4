#include <algorithm>
#include <cmath>

#include "stepbench/workloads/math/floats.hpp"
#include "stepbench/workloads/nn/layer.hpp"

namespace stepbench::nn {
namespace {

class Dense final : public Layer {
 public:
  Dense(const std::string& name, Index inputs, Index outputs, bool relu)
      : inputs_{inputs},
        outputs_{outputs},
        relu_{relu},
        matmul_{name + "/matmul"},
        bias_{name + (relu ? "/bias_relu" : "/bias")},
        bias_gradient_{name + "/grad_bias"},
        weight_gradient_{name + "/grad_weights"},
        input_gradient_{name + "/grad_input"} {}

  Index outputs() const override { return outputs_; }
  Index weight_count() const override { return (inputs_ + 1) * outputs_; }

  void initialise(std::span<float> weights, std::uint64_t seed) const override {
    math::fill_uniform(weights.first(inputs_ * outputs_),
                       std::sqrt(6 / static_cast<float>(inputs_ + outputs_)), seed);
  }

  void forward(const Pass& pass) override {
    const math::Kernels& kernels = pass.compute.kernels;
    pass.compute.op(matmul_, pass.examples, product_size(pass), [&](Index first, Index count) {
      kernels.a_times_b({pass.input + first * inputs_, count, inputs_, inputs_}, matrix(pass),
                        pass.output + first * outputs_);
    });
    const Span span{bias_};
    const Index values = pass.examples * outputs_;
    declare_work({.flops = values * (relu_ ? 2 : 1), .bytes = 4 * (2 * values + outputs_)});
    kernels.add_bias(pass.output, pass.examples, outputs_, pass.weights + inputs_ * outputs_,
                     relu_);
  }

  void backward(const Pass& pass, const Gradients& gradients) override {
    const math::Kernels& kernels = pass.compute.kernels;
    const math::MatrixView slopes{gradients.output, pass.examples, outputs_, outputs_};
    {
      const Span span{bias_gradient_};
      const Index values = pass.examples * outputs_;
      declare_work({.flops = values, .bytes = 4 * (values * (relu_ ? 3 : 1) + outputs_)});
      if (relu_) kernels.relu_gradient(gradients.output, pass.output, pass.examples * outputs_);
      kernels.column_sums(slopes, gradients.weights + inputs_ * outputs_);
    }
    pass.compute.op(weight_gradient_, inputs_, product_size(pass), [&](Index first, Index count) {
      kernels.a_transposed_times_b({pass.input + first, pass.examples, count, inputs_}, slopes,
                                   gradients.weights + first * outputs_);
    });
    if (gradients.input == nullptr) return;
    pass.compute.op(input_gradient_, pass.examples, product_size(pass),
                    [&](Index first, Index count) {
                      kernels.a_times_b_transposed(
                          {gradients.output + first * outputs_, count, outputs_, outputs_},
                          matrix(pass), gradients.input + first * inputs_);
                    });
  }

 private:
  math::MatrixView matrix(const Pass& pass) const {
    return {pass.weights, inputs_, outputs_, outputs_};
  }
  Work product_size(const Pass& pass) const {
    return {.flops = 2 * pass.examples * inputs_ * outputs_,
            .bytes = 4 * (pass.examples * (inputs_ + outputs_) + inputs_ * outputs_)};
  }

  Index inputs_;
  Index outputs_;
  bool relu_;
  SpanName matmul_;
  SpanName bias_;
  SpanName bias_gradient_;
  SpanName weight_gradient_;
  SpanName input_gradient_;
};

}  // namespace

std::unique_ptr<Layer> dense(const std::string& name, Index inputs, Index outputs, bool relu) {
  return std::make_unique<Dense>(name, inputs, outputs, relu);
}

}  // namespace stepbench::nn
