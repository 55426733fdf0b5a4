#pragma once

namespace stepbench {

/// While one exists, Ctrl-C and SIGTERM ask the work to stop instead of ending the process, so that
/// it can keep what it has. A further signal, half a second later or more, ends the process. A
/// signal that the program already handles or ignores is left alone. Guards may nest.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();
};

/// Whether a signal arrived since the outermost guard was made.
bool interrupted() noexcept;

}  // namespace stepbench
