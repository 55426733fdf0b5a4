#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "stepbench/tracers/sampler/sampler.hpp"

namespace stepbench {

/// What an interpreter offers for the thread that runs the steps, until this is destroyed.
struct InterpreterAccess {
  std::shared_ptr<StackSource> stacks{};
  /// Set if the signal makes the interpreter raise an exception in the step.
  std::shared_ptr<void> breaks_steps{};
};

/// `overdue` is for the interpreter's handler of `signal`. It gives the start of the exception's
/// message, or "" if the step has ended meanwhile.
using GetInterpreterAccess =
    std::function<InterpreterAccess(int signal, std::function<std::string()> overdue)>;
void set_interpreter_access(GetInterpreterAccess get);

/// Sets what is told of a step that cannot be stopped, just before the process ends.
void set_timeout_listener(std::function<void(const std::string&)> listener);

/// Ends a step of the calling thread that takes longer than `timeout`. It first asks an interpreter
/// to raise an exception in it. If the step still goes on, it saves the journal and ends the
/// process, since a thread cannot be stopped safely.
class Watchdog {
 public:
  explicit Watchdog(std::chrono::nanoseconds timeout);

  /// Each takes one store, and no clock.
  void begin_step() { beat_.store(++steps_, std::memory_order_relaxed); }
  /// For a wait for that many steps, each of which may take the whole timeout.
  void begin_steps(std::int64_t count) {
    begin_step();
    allowance_ = count;
    allowed_beat_ = steps_;
  }
  void end_step() { beat_.store(0, std::memory_order_relaxed); }

  /// Throws Timeout if a step took too long, but then ended without an exception.
  void check();

 private:
  void watch(const std::stop_token& stop);
  void end_overdue_step(std::uint64_t step);
  std::string verdict() const;

  std::chrono::nanoseconds timeout_;
  pthread_t thread_ = pthread_self();
  std::uint64_t steps_ = 0;
  std::atomic<std::uint64_t> beat_{0};     // the number of the step that is running, or 0
  std::atomic<std::uint64_t> overdue_{0};  // of the latest that took too long
  std::atomic<std::uint64_t> allowed_beat_{0};
  std::atomic<std::int64_t> allowance_{1};  // the timeouts that `allowed_beat_` may take
  std::mutex place_mutex_;
  std::string place_;
  InterpreterAccess interpreter_;
  std::jthread watcher_;
};

}  // namespace stepbench
