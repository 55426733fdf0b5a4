#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>

#include "stepbench/tracers/cupti/stream_objects.hpp"

namespace stepbench::cuda {

/// Times work on the device without the time that the host takes to launch it. It holds the streams
/// back until the work and an event on each side of it are queued. nvbench does that with a kernel
/// that spins; here the stream waits for a word in host memory, which needs no compiled code.
///
/// A host that waits for held streams would wait for ever, so a thread opens the gate after a
/// while. Throws Error where the driver fails.
class Gate {
 public:
  /// `contexts` must outlive it.
  Gate(const Contexts& contexts, StreamIds streams);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  const StreamIds& streams() const { return streams_; }

  /// Holds the streams back, for at most `patience`.
  void close(std::chrono::nanoseconds patience);

  /// Lets the work run, waits for it and returns its time. Empty if the patience had run out.
  std::optional<double> open_and_time();

  /// Lets the work run, and touches no stream.
  void open();

 private:
  void watch(const std::stop_token& stop);
  void write_word();

  const DriverApi& api_;
  StreamIds streams_;
  StreamOrder order_;
  Owned start_;
  Owned end_;
  Owned word_;
  std::uint64_t word_on_device_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::uint32_t closings_ = 0;  // the gate is open while the word holds this number
  std::optional<std::chrono::steady_clock::time_point> deadline_;  // empty while it is open
  std::jthread watcher_;
};

}  // namespace stepbench::cuda
