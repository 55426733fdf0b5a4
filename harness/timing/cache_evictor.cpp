#include "stepbench/harness/timing/cache_evictor.hpp"

#include <algorithm>

namespace stepbench {

// Twice the cache, because replacement is not strictly least-recently-used.
CacheEvictor::CacheEvictor(std::int64_t last_level_cache_bytes)
    : buffer_(std::clamp<std::int64_t>(2 * last_level_cache_bytes, 64 << 20, 1 << 30)) {}

void CacheEvictor::evict() {
  constexpr std::size_t line_bytes = 64;
  for (std::size_t i = 0; i < buffer_.size(); i += line_bytes) ++buffer_[i];
}

}  // namespace stepbench
