#pragma once

#include <cstdint>

#include "stepbench/result/facts.hpp"

namespace stepbench {

/// A cost that comes every few steps is looked for in at least this many calls, where they fit into
/// a part of the time allowed. That is a little more than the commonest long period.
inline constexpr std::int64_t calls_to_look_at = 1050;

/// Keeps an automatic run going, after its median is known, until its mean is right too.
class PeriodWatch {
 public:
  explicit PeriodWatch(Ns max_time_ns) : max_time_ns_{max_time_ns} {}

  /// Whether the samples could have shown a periodic cost, and hold whole periods of any that they
  /// show. `elapsed_ns` is the time that they took.
  bool covered(const Facts& facts, Ns elapsed_ns);

 private:
  std::int64_t samples_needed(const Facts& facts, Ns elapsed_ns) const;

  Ns max_time_ns_;
  std::int64_t next_look_ = 0;
};

}  // namespace stepbench
