#pragma once

#include <Eigen/Core>
#include <algorithm>

#include "stepbench/workloads/math/kernel_table.hpp"

// A product on Eigen's vector primitives. Eigen's own first copies both matrices into buffers,
// which at a small model's sizes takes a fifth of the time and pushes the weights out of the cache.
namespace stepbench::math {

using Packet = Eigen::internal::packet_traits<float>::type;
inline constexpr Index width = Eigen::internal::packet_traits<float>::size;

namespace tiles {

// The sums of a tile, a row of the right matrix and one value of the left fill the registers.
inline constexpr int most_rows = 6;
inline constexpr int most_packets = width == 16 ? 4 : 2;
inline constexpr Index most_depth = 1024;

struct Operands {
  const float* left;
  Index left_stride;
  const float* right;
  Index right_stride;
  float* out;
  Index out_stride;
  Index depth;
  bool adds;  ///< to what `out` holds
};

template <bool Transposed, int Rows, int Packets>
void tile(const Operands& x, Index row) {
  using namespace Eigen::internal;
  const float* left = x.left + (Transposed ? row : row * x.left_stride);
  const float* right = x.right;
  float* const out = x.out + row * x.out_stride;
  Packet sums[Rows][Packets];
#pragma GCC unroll 32
  for (int i = 0; i < Rows * Packets; ++i) {
    const float* place = out + i / Packets * x.out_stride + i % Packets * width;
    sums[i / Packets][i % Packets] = x.adds ? ploadu<Packet>(place) : pset1<Packet>(0);
  }
  for (Index k = 0; k < x.depth;
       ++k, right += x.right_stride, left += Transposed ? x.left_stride : 1) {
    Packet columns[Packets];
#pragma GCC unroll 8
    for (int j = 0; j < Packets; ++j) columns[j] = ploadu<Packet>(right + j * width);
#pragma GCC unroll 16
    for (int i = 0; i < Rows; ++i) {
      const Packet value = pset1<Packet>(left[Transposed ? i : i * x.left_stride]);
#pragma GCC unroll 8
      for (int j = 0; j < Packets; ++j) sums[i][j] = pmadd(value, columns[j], sums[i][j]);
    }
  }
#pragma GCC unroll 32
  for (int i = 0; i < Rows * Packets; ++i) {
    pstoreu(out + i / Packets * x.out_stride + i % Packets * width, sums[i / Packets][i % Packets]);
  }
}

template <bool Transposed, int Packets>
void panel(const Operands& x, Index rows) {
  Index row = 0;
  for (; row + most_rows <= rows; row += most_rows) tile<Transposed, most_rows, Packets>(x, row);
  for (; row + 2 <= rows; row += 2) tile<Transposed, 2, Packets>(x, row);
  if (row < rows) tile<Transposed, 1, Packets>(x, row);
}

}  // namespace tiles

/// `a`, or its transpose, times `b`. Does nothing and returns false unless the rows of `b` are
/// whole packets.
template <bool Transposed>
bool tiled_product(MatrixView a, MatrixView b, float* out) {
  using namespace tiles;
  if (b.columns % width != 0 || b.rows == 0) return false;
  const Index rows = Transposed ? a.columns : a.rows;
  for (Index k = 0; k < b.rows; k += most_depth) {
    for (Index column = 0; column < b.columns;) {
      const Operands x{a.data + (Transposed ? k * a.stride : k),
                       a.stride,
                       b.data + k * b.stride + column,
                       b.stride,
                       out + column,
                       b.columns,
                       std::min(most_depth, b.rows - k),
                       k > 0};
      const bool wide = b.columns - column >= most_packets * width;
      wide ? panel<Transposed, most_packets>(x, rows) : panel<Transposed, 1>(x, rows);
      column += wide ? most_packets * width : width;
    }
  }
  return true;
}

}  // namespace stepbench::math
