#pragma once

#include <cstdint>
#include <vector>

namespace stepbench {

/// Pushes a step's data out of the CPU's caches by writing to every line of a larger buffer.
class CacheEvictor {
 public:
  explicit CacheEvictor(std::int64_t last_level_cache_bytes);

  void evict();
  std::int64_t bytes() const { return std::ssize(buffer_); }

 private:
  std::vector<unsigned char> buffer_;
};

}  // namespace stepbench
