#pragma once

#include <Eigen/Core>
#include <algorithm>

#include "stepbench/workloads/math/kernel_table.hpp"

// A matrix product built on Eigen's vector primitives. Eigen's own product first copies both
// matrices into buffers, which at a small model's sizes takes a fifth of the time and pushes the
// weights out of the cache.
namespace stepbench::math {

using Packet = Eigen::internal::packet_traits<float>::type;
inline constexpr Index width = Eigen::internal::packet_traits<float>::size;

namespace tiles {

// A tile is as large as the registers allow. They must hold its sums, one row of the right matrix
// and one value of the left.
inline constexpr int most_rows = 6;
inline constexpr int most_packets = width == 16 ? 4 : 2;
inline constexpr Index most_columns = most_packets * width;
inline constexpr Index most_depth = 1024;
inline constexpr Index copy_depth = 264;
inline constexpr Index copy_columns = 128;

struct Operands {
  const float* left;
  Index left_stride;
  const float* right;
  Index right_stride;
  float* out;
  Index out_stride;
  Index depth;
  bool adds;  ///< adds to `out` instead of overwriting it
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
#pragma GCC unroll 4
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

// Calls `visit(column, columns)` for panels that are a tile wide, and then for single packets.
template <class Visit>
void for_each_panel(Index columns, Visit visit) {
  Index column = 0;
  for (; column + most_columns <= columns; column += most_columns) visit(column, most_columns);
  for (; column < columns; column += width) visit(column, width);
}

// Copies each panel of `b` into contiguous memory.
inline void copy_panels(MatrixView b, float* copy) {
  using namespace Eigen::internal;
  for (Index k = 0; k < b.rows; ++k) {
    for_each_panel(b.columns, [&](Index column, Index columns) {
      const float* from = b.data + k * b.stride + column;
      float* to = copy + column * b.rows + k * columns;
      for (Index j = 0; j < columns; j += width) pstore(to + j, ploadu<Packet>(from + j));
    });
  }
}

// One block of the right matrix, `columns` wide, against all rows of the left.
template <bool Transposed>
void block(const Operands& x, Index rows, Index columns, bool in_panels) {
  const auto strip = [&]<int Rows>(Index row) {
    for_each_panel(columns, [&](Index column, Index panel_columns) {
      Operands part = x;
      part.right += in_panels ? column * x.depth : column;
      part.right_stride = in_panels ? panel_columns : x.right_stride;
      part.out += column;
      panel_columns == most_columns ? tile<Transposed, Rows, most_packets>(part, row)
                                    : tile<Transposed, Rows, 1>(part, row);
    });
  };
  Index row = 0;
  for (; row + most_rows <= rows; row += most_rows) strip.template operator()<most_rows>(row);
  for (; row + 2 <= rows; row += 2) strip.template operator()<2>(row);
  if (row < rows) strip.template operator()<1>(row);
}

}  // namespace tiles

/// `a`, or its transpose, times `b`. Does nothing and returns false unless the rows of `b` are
/// whole packets.
template <bool Transposed>
bool tiled_product(MatrixView a, MatrixView b, float* out) {
  using namespace tiles;
  if (b.columns % width != 0 || b.rows == 0) return false;
  const Index rows = Transposed ? a.columns : a.rows;
  // A narrow panel of a wide matrix maps to only a few cache sets and evicts itself, so copy it if
  // many rows will use it. AVX-512's panels are wide enough as they are.
  const bool copies = width < 16 && rows >= Index{4} * most_rows && b.columns > most_columns;
  const Index block_depth = copies ? copy_depth : most_depth;
  const Index block_columns = copies ? copy_columns : most_columns;
  alignas(64) float copy[copy_depth * copy_columns];
  for (Index k = 0; k < b.rows; k += block_depth) {
    for (Index column = 0; column < b.columns; column += block_columns) {
      const MatrixView right{b.data + k * b.stride + column, std::min(block_depth, b.rows - k),
                             std::min(block_columns, b.columns - column), b.stride};
      if (copies) copy_panels(right, copy);
      const Operands x{a.data + (Transposed ? k * a.stride : k),
                       a.stride,
                       copies ? copy : right.data,
                       b.stride,
                       out + column,
                       b.columns,
                       right.rows,
                       k > 0};
      block<Transposed>(x, rows, right.columns, copies);
    }
  }
  return true;
}

}  // namespace stepbench::math
