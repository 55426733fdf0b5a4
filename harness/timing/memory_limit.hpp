#pragma once

#include <cstdint>

#include "stepbench/tracers/os/thread_counters.hpp"

namespace stepbench {

/// Says when a traced pass has taken too much memory. A framework's profiler has no cap of its own,
/// and its records can fragment the heap so that every step takes fresh memory for its tensors.
class MemoryLimit {
 public:
  static constexpr std::int64_t mebibytes = 512;

  bool passed(Ns now) {
    constexpr Ns between_reads = 50'000'000;  // a read disturbs the next step
    if (now < next_read_) return false;
    next_read_ = now + between_reads;
    return resident_bytes() - bytes_at_start_ > mebibytes * 1024 * 1024;
  }

 private:
  std::int64_t bytes_at_start_ = resident_bytes();
  Ns next_read_ = 0;
};

}  // namespace stepbench
