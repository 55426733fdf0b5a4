#pragma once

#include <csignal>
#include <cstdint>

// What the process does when it gets a signal. Only signals that would end it are taken: one that
// the program handles or ignores is left alone. A forked child gets the usual actions back.
namespace stepbench {

enum class Stops : std::uint8_t {
  ctrl_c,
  any_request,  ///< also SIGTERM and SIGHUP. For where the whole process is ours
};

/// While one exists, those signals ask the work to stop instead of ending the process, so that it
/// can keep what it has. The process does end at a further signal, half a second later or more, or
/// if SIGTERM or SIGHUP goes unnoticed for three seconds. Guards may nest.
class InterruptGuard {
 public:
  explicit InterruptGuard(Stops stops = Stops::ctrl_c);
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

 private:
  Stops stops_;
};

/// While one exists, guards have no effect. For set-up, which never asks whether to stop.
class Unguarded {
 public:
  Unguarded();
  Unguarded(const Unguarded&) = delete;
  Unguarded& operator=(const Unguarded&) = delete;
  ~Unguarded();
};

/// The signal that asked the work to stop since the outermost guard was made, or 0.
int interrupt_signal() noexcept;
inline bool interrupted() noexcept { return interrupt_signal() != 0; }

/// What happens before a signal or a crash ends the process. Each member is called in a signal
/// handler, on any thread.
class LastWords {
 public:
  /// The process may end because of this signal, without another call. 0 takes that back.
  virtual void note(int signal) noexcept = 0;
  /// The process ends when this returns.
  virtual void say() noexcept = 0;
  /// Whether a bus error at this address was ours, and has been repaired.
  virtual bool repair(const void* address) noexcept = 0;

 protected:
  ~LastWords() = default;
};

/// Null takes them away.
void set_last_words(LastWords* words);

/// Says the last words. If another thread is saying them, waits for it to end the process.
void say_last_words() noexcept;

/// Holds signals back from this thread, for a short piece of work that must not be cut in two.
class SignalsHeld {
 public:
  SignalsHeld();
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld();

 private:
  sigset_t before_{};
};

}  // namespace stepbench
