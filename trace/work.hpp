#pragma once

#include <cstdint>

namespace stepbench {

/// What one call of an op does.
struct Work {
  std::int64_t flops = 0;  ///< a fused multiply-add is two
  std::int64_t bytes = 0;  ///< of its operands and results, each counted once
};

}  // namespace stepbench
