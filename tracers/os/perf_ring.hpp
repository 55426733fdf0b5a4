#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "stepbench/support/descriptor.hpp"

namespace stepbench {

/// A perf event on the calling thread, with the ring buffer that the kernel writes its records to.
/// Record times are on the clock of `now_ns`. Many systems refuse perf events: check `error()`.
class PerfRing {
 public:
  /// `pages` is a power of two.
  PerfRing(perf_event_attr attributes, std::size_t pages);
  PerfRing(const PerfRing&) = delete;
  PerfRing& operator=(const PerfRing&) = delete;
  ~PerfRing();

  /// Why the event could not be opened; empty if it was.
  const std::string& error() const { return error_; }

  /// Passes on each record written since the last call, with the 8-byte words after its header.
  void drain(
      const std::function<void(const perf_event_header&, std::span<const std::uint64_t>)>& take);

 private:
  Descriptor event_;
  std::span<std::byte> mapping_;
  std::string error_;
};

}  // namespace stepbench
