#include <algorithm>
#include <cmath>

#include "stepbench/workloads/math/floats.hpp"
#include "stepbench/workloads/math/kernels.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;
using math::Index;

TEST_CASE("products equal a plain loop's, on both sides of each tile's and block's edge") {
  const Index rows = GENERATE(1, 9, 31);
  const Index depth = GENERATE(1, 270, 1030);
  const Index columns = GENERATE(10, 16, 24, 80, 152);
  const bool transposed = GENERATE(false, true);

  constexpr Index padding = 3;
  const Index a_rows = transposed ? depth : rows;
  const Index a_stride = (transposed ? rows : depth) + padding;
  math::Floats a(a_rows * a_stride);
  math::Floats b(depth * (columns + padding));
  math::fill_uniform(a, 1, 1);
  math::fill_uniform(b, 1, 2);
  std::vector<double> expected(rows * columns);
  for (Index i = 0; i < rows * columns; ++i) {
    for (Index k = 0; k < depth; ++k) {
      const float left = a[transposed ? k * a_stride + i / columns : i / columns * a_stride + k];
      expected[i] += left * b[k * (columns + padding) + i % columns];
    }
  }

  for (const math::InstructionSet& isa : math::available_instruction_sets()) {
    math::Floats out(rows * columns + 1, 99);
    (transposed ? isa.kernels->a_transposed_times_b : isa.kernels->a_times_b)(
        {a.data(), a_rows, a_stride - padding, a_stride},
        {b.data(), depth, columns, columns + padding}, out.data());
    double worst = 0;
    for (Index i = 0; i < rows * columns; ++i) {
      worst = std::max(worst, std::abs(out[i] - expected[i]));
    }
    INFO(isa.name << ": " << rows << " by " << depth << " by " << columns);
    CHECK(worst < 1e-3);
    CHECK(out.back() == 99);
  }
}
