#include <cmath>
#include <numeric>

#include "stepbench/workloads/math/kernels.hpp"
#include "stepbench/workloads/mnist/model.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

const std::vector<std::uint8_t> labels{3, 0, 9};

math::Floats images(std::size_t count) {
  math::Floats values(count * mnist::image_pixels);
  math::fill_uniform(values, 1, 5);
  return values;
}

}  // namespace

TEST_CASE("gradients agree with central differences, on each instruction set") {
  const auto layers = GENERATE(mnist::mlp_layers, mnist::cnn_layers);
  for (const math::InstructionSet& isa : math::available_instruction_sets()) {
    nn::Network network{layers(), *isa.kernels, 1, 1};
    const math::Floats input = images(labels.size());
    network.differentiate(input.data(), labels);
    const std::vector<float> gradient(network.gradient().begin(), network.gradient().end());

    // Each layer's weights and each layer's biases, along their own gradient.
    std::size_t at = 0;
    for (const auto& layer : layers()) {
      const auto count = static_cast<std::size_t>(layer->weight_count());
      if (count == 0) continue;
      for (const auto& [first, size] : {std::pair{at, count - 8}, {at + count - 8, 8}}) {
        const std::span slopes = std::span{gradient}.subspan(first, size);
        const double norm =
            std::sqrt(std::inner_product(slopes.begin(), slopes.end(), slopes.begin(), 0.0));
        const auto loss_after = [&, first = first](double distance) {
          for (std::size_t i = 0; i < slopes.size(); ++i)
            network.weights()[first + i] += static_cast<float>(distance * slopes[i] / norm);
          return nn::cross_entropy(network.forward(input.data(), 3), 10, labels, nullptr).loss;
        };
        constexpr double step = 1e-3;
        const double ahead = loss_after(step);
        const double behind = loss_after(-2 * step);
        loss_after(step);
        INFO(isa.name << ", weights from " << first);
        CHECK((ahead - behind) / (2 * step) == Approx(norm).epsilon(0.02));
      }
      at += count;
    }
  }
}

TEST_CASE("Adam's first step is its rate, and its state never holds denormals") {
  const math::Kernels& kernels = *math::instruction_set("auto").kernels;
  math::Floats weights(32, 1);
  math::Floats gradient(32, 0.01F);
  math::Floats mean(32);
  math::Floats variance(32);
  kernels.adam(weights.data(), gradient.data(), mean.data(), variance.data(), 32, nn::adam_step(1));
  CHECK(weights[0] == Approx(0.999).margin(1e-6));
#if defined(__x86_64__)
  gradient.assign(32, 0);
  for (int step = 2; step < 1200; ++step) {
    kernels.adam(weights.data(), gradient.data(), mean.data(), variance.data(), 32,
                 nn::adam_step(step));
    REQUIRE(std::fpclassify(mean[0]) != FP_SUBNORMAL);
  }
  const volatile float tiny = 1e-37F;
  CHECK(std::fpclassify(tiny / 100) == FP_SUBNORMAL);  // the thread's own setting is back
#endif
}

TEST_CASE("several threads compute what one does", "[threads]") {
  const auto layers = GENERATE(mnist::mlp_layers, mnist::cnn_layers);
  const math::Kernels& kernels = *math::instruction_set("auto").kernels;
  const std::vector<std::uint8_t> many(50, 4);
  const math::Floats input = images(many.size());
  nn::Network one{layers(), kernels, 1, 1};
  nn::Network three{layers(), kernels, 3, 1};
  CHECK(three.differentiate(input.data(), many).loss ==
        Approx(one.differentiate(input.data(), many).loss));
  float worst = 0;
  for (std::size_t i = 0; i < one.gradient().size(); ++i)
    worst = std::max(worst, std::abs(one.gradient()[i] - three.gradient()[i]));
  CHECK(worst < 1e-4);
}
