#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "stepbench/support/descriptor.hpp"

namespace stepbench {

struct PerfTarget {
  pid_t thread = 0;  ///< 0: the calling one
  int cpu = -1;      ///< -1: wherever it runs
};

/// Opens an event whose times are on the clock of `now_ns`. Where that fails, `errno` says why.
Descriptor open_perf_event(perf_event_attr attributes, PerfTarget target);

/// A perf event on a thread, with the ring buffer that the kernel writes its records to.
/// Many systems refuse perf events: check `error()`.
class PerfRing {
 public:
  using Take = std::function<void(const perf_event_header&, std::span<const std::uint64_t>)>;

  /// `pages` is a power of two.
  PerfRing(const perf_event_attr& attributes, std::size_t pages, PerfTarget target = {});
  PerfRing(const PerfRing&) = delete;
  PerfRing& operator=(const PerfRing&) = delete;
  ~PerfRing();

  /// Why the event could not be opened; empty if it was.
  const std::string& error() const { return error_; }

  /// Passes on each record written since the last call, with the 8-byte words after its header.
  void drain(const Take& take);

  int descriptor() const { return event_.get(); }
  /// The event goes on for as long as its buffer exists, also without its descriptor.
  Descriptor take_descriptor() { return std::move(event_); }

 private:
  Descriptor event_;
  std::span<std::byte> mapping_;
  std::string error_;
};

}  // namespace stepbench
