#pragma once

#include <cstdint>

namespace stepbench {

/// What kind of work an op or a kernel does.
enum class Family : std::uint8_t {
  gemm,
  convolution,
  attention,
  elementwise,
  reduction,
  normalisation,
  copy,
  collective,
  other,
  /// No work of its own: a view, an allocation, or a wrapper around the op that does the work.
  none,
};

}  // namespace stepbench
