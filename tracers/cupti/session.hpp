#pragma once

#include <functional>
#include <span>
#include <vector>

#include "stepbench/tracers/cupti/capture.hpp"
#include "stepbench/tracers/cupti/cupti_api.hpp"

namespace stepbench::cuda {

/// CUPTI, subscribed to and recording. There can be one in a process.
class Session {
 public:
  /// Throws Unavailable, having undone every step that it took.
  Session(CuptiApi api, std::size_t cap_bytes);

  /// Stops, and leaves CUPTI to the next profiler. The device must be idle, or the work that is
  /// still running comes without times.
  Capture finish();

  const CuptiApi& api() const { return api_; }

 private:
  /// Runs its actions in reverse order, at the latest when it is destroyed.
  class Undo {
   public:
    Undo() = default;
    Undo(const Undo&) = delete;
    Undo& operator=(const Undo&) = delete;
    ~Undo() { run(); }

    void add(std::function<void()> action) { actions_.push_back(std::move(action)); }
    void run();

   private:
    std::vector<std::function<void()>> actions_;
  };

  void claim();
  void end_earlier_recording();
  void configure();
  void enable_kinds();
  void collect();

  CuptiApi api_;
  Capture capture_;
  Undo undo_;  // last, since its actions use the others
};

/// Adds a buffer's records to `capture`, stepping through them with CUPTI's own iterator: only the
/// library knows how long its records are.
void add_buffer(const CuptiApi& api, std::span<std::uint8_t> buffer, Capture& capture);

}  // namespace stepbench::cuda
