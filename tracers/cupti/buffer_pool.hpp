#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "stepbench/support/clock.hpp"

namespace stepbench::cuda {

/// The memory that CUPTI writes records to. CUPTI borrows and returns it on any thread.
///
/// A request is never declined, because that can crash CUPTI before 12.9. Past the cap, CUPTI gets
/// a spare buffer. Its records are counted and discarded, and it is then lent again.
class BufferPool {
 public:
  struct Buffer {
    std::vector<std::uint64_t> words{};  ///< records need an alignment of 8
    std::size_t used_bytes = 0;
    bool kept = false;  ///< else a spare

    std::uint8_t* data() { return reinterpret_cast<std::uint8_t*>(words.data()); }
  };

  struct Harvest {
    std::list<Buffer> filled{};
    std::optional<Ns> exhausted_at{};  ///< records from then on may be missing
    std::int64_t discarded_records = 0;
    std::int64_t unreturned_buffers = 0;
  };

  /// Allocates and zeroes all the memory now, so that no step pays for it.
  void open(std::size_t cap_bytes);

  /// Zeroed memory.
  std::span<std::uint8_t> lend();

  /// Whether the records in this lent buffer will be kept.
  bool keeps(const std::uint8_t* memory);

  /// `records` matters only for a buffer that is not kept.
  void take_back(const std::uint8_t* memory, std::size_t used_bytes, std::int64_t records);

  /// Waits for the lent buffers, for at most `patience`. One that is still out stays allocated.
  Harvest close(std::chrono::nanoseconds patience);

 private:
  std::list<Buffer>::iterator find_lent(const std::uint8_t* memory);

  std::mutex mutex_;
  std::condition_variable returned_;
  // A buffer moves between these by splicing, which allocates nothing.
  std::list<Buffer> fresh_;
  std::list<Buffer> spare_;
  std::list<Buffer> lent_;
  std::list<Buffer> abandoned_;  // still out when an earlier capture closed
  Harvest harvest_;
};

}  // namespace stepbench::cuda
