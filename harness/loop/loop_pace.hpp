#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "stepbench/harness/loop/loop_options.hpp"
#include "stepbench/harness/timing/periods.hpp"

namespace stepbench {

/// The pace of the user's own loop. At loop pace it finds the periods of the timed steps, each of
/// which may be several pieces with pauses between them.
class LoopPace {
 public:
  using OnPeriod = std::function<void(std::int64_t index, double period_ns)>;

  /// How a piece ends.
  enum class End : std::uint8_t { pause, step, discard };

  /// The first three must outlive it.
  LoopPace(StepTimer& timer, const LoopOptions& loop, const RunOptions& timing, OnPeriod on_period)
      : timer_{timer}, loop_{loop}, timing_{timing}, on_period_{std::move(on_period)} {}

  /// Looks whether the loop has begun to use a device. Call it before step `index` ends.
  void look(std::int64_t index);

  const std::optional<Pace>& pace() const { return pace_; }
  bool runs_ahead() const { return periods_ != nullptr; }

  /// The members below are for timed steps at loop pace.
  void begin_piece();
  /// Just before the timer stops. With blocks, it waits for the device if `ends_block`.
  void mark(End end, bool ends_block);
  /// Returns whether the piece will get a period: it may have begun before the pace was known.
  bool end_piece(const Step& piece);
  /// Forgets the pieces of the current step.
  void discard_step();
  std::optional<std::int64_t> oldest_unknown() const {
    return pieces_.empty() ? std::nullopt : std::optional{pieces_.front().index};
  }
  /// Hands on the periods that have become known.
  void collect();
  /// The time until the next piece is not to count.
  void interrupt() { interrupted_ = true; }
  /// Waits until every period is known, and hands them on.
  void finish();

 private:
  struct Piece {
    std::int64_t index;
    End end;
  };

  StepTimer& timer_;
  const LoopOptions& loop_;
  const RunOptions& timing_;
  OnPeriod on_period_;
  std::int64_t looked_at_ = -1;
  std::optional<Pace> pace_;
  std::unique_ptr<Periods> periods_;
  bool interrupted_ = true;
  std::optional<Ns> began_ns_;  // of the running piece
  Ns last_piece_ns_ = 0;
  std::optional<End> marked_;  // the running piece, if it is to get a period
  bool closes_block_ = false;  // after a piece that is not part of it
  std::deque<Piece> pieces_;
  double step_ns_ = 0;  // of the oldest unknown step's pieces so far
};

}  // namespace stepbench
