#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "stepbench/tracers/cupti/stream_objects.hpp"

namespace stepbench::cuda {

/// Empties the L2 cache of each device in use, by writing a buffer of twice its size.
class L2Flusher {
 public:
  /// `contexts` must outlive it.
  explicit L2Flusher(const Contexts& contexts) : contexts_{contexts} {}

  /// Returns when that is done. Throws Error.
  void flush();

 private:
  struct Buffer {
    Owned stream{};
    Owned memory{};
    std::size_t bytes = 0;
  };

  Buffer new_buffer(void* context) const;

  const Contexts& contexts_;
  std::map<void*, Buffer> buffers_;  // by context
};

}  // namespace stepbench::cuda
