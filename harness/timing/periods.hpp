#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/result/pace.hpp"

namespace stepbench {

/// The pace for the steps that `gpu` follows, or none where they use no device. `step_ns` is about
/// how long one takes. `needs_waits` is a reason for step pace, if there is one.
std::optional<Pace> choose_pace(const RunOptions& options, GpuWatch& gpu, double step_ns,
                                const std::string& needs_waits);

/// Times steps that the host does not wait for. Their periods become known later, in order.
class Periods {
 public:
  virtual ~Periods() = default;

  /// Before a step, if the time since the last one is not to count.
  virtual void restart() = 0;
  /// At the end of a step's host work, and within its time.
  virtual void mark() = 0;
  /// Then, blocks until at most `steps` are unknown, or ends a block of steps.
  virtual void wait(std::size_t steps) = 0;
  /// After the step has been stopped.
  virtual void add(const Step& step) = 0;
  /// Outside a step: waits until every period is known.
  virtual void finish() = 0;

  /// The oldest period that is known and has not been taken.
  std::optional<double> take() {
    if (known_.empty()) return std::nullopt;
    const double period_ns = known_.front();
    known_.pop_front();
    return period_ns;
  }

 protected:
  void deliver(double period_ns) { known_.push_back(period_ns); }

 private:
  std::deque<double> known_;
};

/// From the device's events after each step. `timer` must outlive it.
std::unique_ptr<Periods> periods_by_events(StepTimer& timer);

/// From blocks of steps, whose time they share equally. `wait` is the workload's.
std::unique_ptr<Periods> periods_by_blocks(StepTimer& timer, std::function<void()> wait);

}  // namespace stepbench
