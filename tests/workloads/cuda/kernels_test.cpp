#include "stepbench/workloads/mnist/cuda/kernels.hpp"

#include "stepbench/workloads/math/kernels.hpp"
#include "stepbench/workloads/nn/network.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;
using namespace stepbench::mnist::kernels;

namespace {

constexpr int rows = 37;
constexpr int columns = 10;
constexpr int size = rows * columns;

const math::Kernels& cpu() { return *math::instruction_set("auto").kernels; }

// Last first, since a GPU promises no order.
void run(const auto& kernel, int threads) {
  while (threads-- > 0) kernel(threads);
}

math::Floats random_floats(int count, std::uint64_t seed, float limit = 1) {
  math::Floats values(count);
  math::fill_uniform(values, limit, seed);
  return values;
}

void check_close(const math::Floats& ours, const math::Floats& reference) {
  float worst = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const float error = std::abs(ours[i] - reference[i]);
    if (!(error <= worst)) worst = error;
  }
  CHECK(worst <= 2e-6F);
}

}  // namespace

TEST_CASE("the GPU's bias, ReLU and column sums give the CPU's values") {
  const bool relu = GENERATE(true, false);
  math::Floats ours = random_floats(size, 1);
  math::Floats reference = ours;
  const math::Floats bias = random_floats(columns, 2);
  run(AddBias{ours.data(), bias.data(), columns, relu}, size);
  cpu().add_bias(reference.data(), rows, columns, bias.data(), relu);
  check_close(ours, reference);

  math::Floats slopes = random_floats(size, 3);
  math::Floats reference_slopes = slopes;
  run(ReluGradient{slopes.data(), ours.data()}, size);
  cpu().relu_gradient(reference_slopes.data(), reference.data(), size);
  check_close(slopes, reference_slopes);

  math::Floats sums(columns, 9);
  math::Floats reference_sums(columns);
  run(ColumnSums{slopes.data(), sums.data(), rows, columns}, columns);
  cpu().column_sums({slopes.data(), rows, columns, columns}, reference_sums.data());
  check_close(sums, reference_sums);
}

TEST_CASE("the GPU's loss, accuracy and slopes are the CPU's, even for huge logits") {
  const math::Floats logits = random_floats(size, 4, GENERATE(1.0F, 500.0F));
  std::vector<std::uint8_t> labels(rows);
  run(ArgMax{logits.data(), labels.data(), columns}, rows);
  CHECK(nn::cross_entropy(logits.data(), columns, labels, nullptr).accuracy == 1);
  for (int i = 0; i < rows; i += 2) labels[i] = static_cast<std::uint8_t>(i % columns);

  math::Floats slopes(size);
  math::Floats reference(size);
  math::Floats scores(size);
  std::array<float, 2> sums{};
  run(CrossEntropy{logits.data(), labels.data(), slopes.data(), scores.data(), rows, columns},
      rows);
  run(ColumnSums{scores.data(), sums.data(), rows, 2}, 2);
  const nn::Score score = nn::cross_entropy(logits.data(), columns, labels, reference.data());
  check_close(slopes, reference);
  CHECK(sums[0] / rows == Approx(score.loss));
  CHECK(sums[1] / rows == Approx(score.accuracy));
}

TEST_CASE("the GPU's Adam follows the CPU's over many steps") {
  std::array<math::Floats, 3> ours{random_floats(size, 5, 0.1F), math::Floats(size),
                                   math::Floats(size)};
  std::array<math::Floats, 3> reference = ours;
  AdamClock clock{};
  for (int step = 1; step <= 50; ++step) {
    const math::Floats gradient = random_floats(size, 10 + step);
    run(AdamTick{&clock}, 1);
    run(Adam{ours[0].data(), gradient.data(), ours[1].data(), ours[2].data(), &clock}, size);
    cpu().adam(reference[0].data(), gradient.data(), reference[1].data(), reference[2].data(), size,
               nn::adam_step(step));
  }
  for (std::size_t i = 0; i < ours.size(); ++i) check_close(ours[i], reference[i]);
}
