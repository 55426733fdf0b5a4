#include "stepbench/harness/loop/loop_pace.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace stepbench {

// Only a wait could show how long a step takes, so events are used however short it is.
void LoopPace::look(std::int64_t index) {
  constexpr std::int64_t early_steps = 8;
  if (pace_ || std::exchange(looked_at_, index) == index) return;
  GpuWatch& gpu = timer_.gpu();
  gpu.discover();
  if (index >= early_steps && !gpu.in_use()) return;
  gpu.streams().believe(loop_.queued_work ? loop_.queued_work() : QueuedWork{});
  if (gpu.in_use()) {
    gpu.streams().take();
    gpu.gauges().prepare();
  }
  pace_ = choose_pace(timing_, gpu, std::numeric_limits<double>::infinity(), "");
  if (!pace_ || !pace_->runs_ahead()) return;
  const auto wait = [this] {
    if (loop_.wait) loop_.wait();
  };
  periods_ = pace_->in_blocks() ? periods_by_blocks(timer_, wait) : periods_by_events(timer_);
}

void LoopPace::begin_piece() {
  if (std::exchange(interrupted_, false)) periods_->restart();
  began_ns_ = timer_.now();
}

// The pieces of a block share its time equally. One that only lies between a step's end and a
// pause has done nothing, and gets no share.
void LoopPace::mark(End end, bool ends_block) {
  const std::optional<Ns> began_ns = std::exchange(began_ns_, std::nullopt);
  if (end != End::step) interrupt();
  if (!pace_->in_blocks()) {
    if (!began_ns) return;
    periods_->mark();
  } else if (end == End::discard ||
             (end == End::pause && timer_.now() - began_ns.value_or(0) < last_piece_ns_ / 10)) {
    closes_block_ = ends_block;
    return;
  } else if (ends_block) {
    periods_->wait(0);
  }
  marked_ = end;
}

bool LoopPace::end_piece(const Step& piece) {
  if (std::exchange(closes_block_, false)) finish();
  if (!marked_) return false;
  periods_->add(piece);
  pieces_.push_back({piece.index, *std::exchange(marked_, std::nullopt)});
  last_piece_ns_ =
      std::min(piece.wall_ns(), last_piece_ns_ > 0 ? 2 * last_piece_ns_ : piece.wall_ns());
  return true;
}

void LoopPace::finish() {
  if (!runs_ahead()) return;
  periods_->finish();
  interrupt();
  collect();
}

void LoopPace::collect() {
  while (!pieces_.empty()) {
    const std::optional<double> period_ns = periods_->take();
    if (!period_ns) return;
    const auto [index, end] = pieces_.front();
    pieces_.pop_front();
    step_ns_ += *period_ns;
    if (end == End::step) on_period_(index, step_ns_);
    if (end != End::pause) step_ns_ = 0;
  }
}

void LoopPace::discard_step() {
  if (pieces_.empty()) step_ns_ = 0;
  if (!pieces_.empty() && pieces_.back().end == End::pause) pieces_.back().end = End::discard;
}

}  // namespace stepbench
