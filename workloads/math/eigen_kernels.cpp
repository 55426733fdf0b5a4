// Built once for each instruction set; see workloads/CMakeLists.txt.

// The CPU's square root is exact, and quicker than Eigen's approximation with its special cases.
#define EIGEN_FAST_MATH 0
#include <Eigen/Core>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "stepbench/workloads/math/kernel_table.hpp"
#include "stepbench/workloads/math/tiled_product.hpp"

namespace stepbench::math {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Array = Eigen::Map<Eigen::ArrayXf>;
using ConstArray = Eigen::Map<const Eigen::ArrayXf>;

// Adam's averages for weights with no gradient decay into the denormal range within a thousand
// steps, where x86 takes a hundred cycles an operation. Arm handles denormals at full speed.
class FlushDenormals {
#if defined(__x86_64__)
 public:
  FlushDenormals() { _mm_setcsr(saved_ | flush_to_zero | denormals_are_zero); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_to_zero = 0x8000;
  static constexpr unsigned denormals_are_zero = 0x40;
  unsigned saved_ = _mm_getcsr();
#endif
};

auto map(MatrixView view) {
  return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>{view.data, view.rows, view.columns,
                                                           Eigen::OuterStride<>{view.stride}};
}

template <class Left, class Right>
void product(const Left& left, const Right& right, float* out) {
  Eigen::Map<Matrix>{out, left.rows(), right.cols()}.noalias() = left * right;
}

void a_times_b(MatrixView a, MatrixView b, float* out) {
  [[maybe_unused]] const FlushDenormals flush;
  if (tiled_product<false>(a, b, out)) return;
  product(map(a), map(b), out);
}

void a_transposed_times_b(MatrixView a, MatrixView b, float* out) {
  [[maybe_unused]] const FlushDenormals flush;
  if (tiled_product<true>(a, b, out)) return;
  product(map(a).transpose(), map(b), out);
}

void a_times_b_transposed(MatrixView a, MatrixView b, float* out) {
  [[maybe_unused]] const FlushDenormals flush;
  product(map(a), map(b).transpose(), out);
}

void add_bias(float* values, Index rows, Index columns, const float* bias, bool relu) {
  const ConstArray offsets{bias, columns};
  for (Index i = 0; i < rows; ++i) {
    Array row{values + i * columns, columns};
    if (relu) {
      row = (row + offsets).max(0.0F);
    } else {
      row += offsets;
    }
  }
}

void relu_gradient(float* gradient, const float* output, Index count) {
  // Eigen 3.4 has no vector form of select(), and a branch here would be unpredictable.
  const auto masked = [](const auto& slope, const auto& value) {
    using namespace Eigen::internal;
    return pand(slope, pcmp_lt(pzero(value), value));
  };
  Index i = 0;
  for (; i + width <= count; i += width) {
    Eigen::internal::pstoreu(gradient + i, masked(Eigen::internal::ploadu<Packet>(gradient + i),
                                                  Eigen::internal::ploadu<Packet>(output + i)));
  }
  for (; i < count; ++i) gradient[i] = output[i] > 0 ? gradient[i] : 0;
}

void column_sums(MatrixView a, float* out) {
  Array sums{out, a.columns};
  sums.setZero();
  for (Index i = 0; i < a.rows; ++i) sums += ConstArray{a.data + i * a.stride, a.columns};
}

void adam(float* weights, const float* gradient, float* mean, float* variance, Index count,
          AdamStep step) {
  [[maybe_unused]] const FlushDenormals flush;
  // One pass, so that the divider works while the next values are on their way from the cache.
  const auto update = [&]<class Values>(Index at, Values /*of this type*/) {
    using namespace Eigen::internal;
    const auto all = [](float value) { return pset1<Values>(value); };
    const auto g = ploadu<Values>(gradient + at);
    auto m = ploadu<Values>(mean + at);
    auto v = ploadu<Values>(variance + at);
    m = pmadd(psub(g, m), all(1 - step.beta1), m);
    v = pmadd(psub(pmul(g, g), v), all(1 - step.beta2), v);
    const Values move = pdiv(m, padd(psqrt(v), all(step.epsilon)));
    pstoreu(mean + at, m);
    pstoreu(variance + at, v);
    pstoreu(weights + at, pmadd(move, all(-step.rate), ploadu<Values>(weights + at)));
  };
  Index at = 0;
  for (; at + width <= count; at += width) update(at, Packet{});
  for (; at < count; ++at) update(at, float{});
}

}  // namespace

// The table is constant data, so loading this library runs no code that the CPU might not support.
extern "C" constinit const Kernels STEPBENCH_KERNEL_TABLE{
    a_times_b, a_transposed_times_b, a_times_b_transposed, add_bias, relu_gradient, column_sums,
    adam};

}  // namespace stepbench::math
