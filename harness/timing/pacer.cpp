#include "stepbench/harness/timing/pacer.hpp"

#include <algorithm>

namespace stepbench {
namespace {

constexpr std::int64_t steps_in_block = 10;
constexpr std::int64_t steps_in_traced_block = 25;

}  // namespace

std::optional<Pace> Pacer::pace() const {
  if (settled_ || !workload_.may_use_gpu()) return pace_;
  timer_.gpu().follow(&workload_);
  const bool tokens = makes_tokens_ || timer_.last_tokens().count > 0;
  std::optional<Pace> pace = choose_pace(options_, timer_.gpu(), shortest_ns_,
                                         workload_.resets() ? "the workload resets before each step"
                                         : tokens           ? "each token is waited for"
                                                            : "");
  if (pace && pace->in_blocks()) pace->block = steps_in_block;
  return pace;
}

void Pacer::stop_learning() {
  if (settled_ || !workload_.may_use_gpu() || timer_.calls() == 0) return;
  pace_ = pace();
  settled_ = pace_.has_value();  // a device may still come into use
  if (!pace_ || !pace_->runs_ahead()) return;
  period_ns_ = shortest_ns_;
  periods_ = pace_->in_blocks() ? periods_by_blocks(timer_, [this] { workload_.wait(); })
                                : periods_by_events(timer_);
}

void Pacer::time_with_wait(Phase phase, std::int64_t index, bool traced, std::int64_t calls) {
  const double ns = timer_.time(workload_, phase, index, traced, calls);
  arrived_.push_back({phase, ns, timer_.last_items()});
  shortest_ns_ = std::min(shortest_ns_, ns);
  makes_tokens_ |= timer_.last_tokens().count > 0;
  // Measured steps must all be of one pace, but the very first call has to show what they use.
  const bool may_change =
      phase == Phase::warmup ? !timer_.gpu().streams().learning() : timer_.calls() == calls;
  if (may_change && !settled_ && (timer_.gpu().in_use() || !looked_)) stop_learning();
  looked_ |= may_change;
}

// A real loop is held back only by the driver's queue. These limits keep the last wait short.
void Pacer::hold_back() {
  constexpr double longest_backlog_ns = 500e6;
  constexpr double most_steps = 1024;
  if (!pace_->in_blocks()) {
    const double steps =
        std::clamp(longest_backlog_ns / std::max(period_ns_, 1.0), 2.0, most_steps);
    return periods_->wait(traced_steps_ > 0 ? 1 : static_cast<std::size_t>(steps));
  }
  const bool ends_block =
      traced_steps_ > 0 ? in_series_ % steps_in_traced_block == 0 || in_series_ == traced_steps_
                        : in_series_ % steps_in_block <= 1;
  if (ends_block) periods_->wait(0);
}

void Pacer::queue(Phase phase, std::int64_t index, std::int64_t calls) {
  timer_.gpu().follow(&workload_);
  // The harness's own work since the last step must not count, if it may have idled the device.
  if (!last_end_ns_ || static_cast<double>(timer_.now() - *last_end_ns_) > period_ns_ / 2)
    periods_->restart();
  ++in_series_;
  const Step step = timer_.queue(workload_, phase, index, traced_steps_ > 0, calls, [this] {
    periods_->mark();
    const Span span{"wait for the device", Category::wait};
    hold_back();
  });
  periods_->add(step);
  queued_.push_back({{.phase = phase, .items = timer_.last_items()}, calls});
  last_end_ns_ = step.end_ns;
  collect();
  if (arrived_.empty()) return;  // within a block, nothing may come between the steps
  timer_.gpu().discover();
  if (phase == Phase::measured) timer_.gpu().read_gauges(step.end_ns);
}

Pacer::Samples Pacer::time(Phase phase, std::int64_t index, bool traced, std::int64_t calls) {
  arrived_.clear();
  runs_ahead() ? queue(phase, index, calls) : time_with_wait(phase, index, traced, calls);
  return arrived_;
}

Pacer::Samples Pacer::collect() {
  while (!queued_.empty()) {
    const std::optional<double> period_ns = periods_->take();
    if (!period_ns) break;
    period_ns_ = *period_ns;
    auto [sample, calls] = queued_.front();
    queued_.pop_front();
    sample.ns = *period_ns / static_cast<double>(calls);
    arrived_.push_back(sample);
  }
  return arrived_;
}

Pacer::Samples Pacer::begin_series() {
  stop_learning();
  return runs_ahead() && pace_->in_blocks() ? finish() : Samples{};
}

Pacer::Samples Pacer::finish() {
  arrived_.clear();
  if (!runs_ahead()) return {};
  timer_.gpu().follow(&workload_);
  periods_->finish();
  if (!queued_.empty() && queued_.back().sample.phase == Phase::measured)
    timer_.gpu().read_gauges(timer_.now());
  last_end_ns_.reset();
  in_series_ = 0;
  return collect();
}

Pacer::Samples Pacer::salvage() noexcept {
  arrived_.clear();
  if (!runs_ahead()) return {};
  try {
    collect();
    // An open block's time now holds the failed step too.
    if (!pace_->in_blocks()) periods_->finish();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the first error is the one to report
  }
  collect();
  queued_.clear();
  periods_.reset();
  return arrived_;
}

}  // namespace stepbench
