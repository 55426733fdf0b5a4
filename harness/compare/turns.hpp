#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "stepbench/harness/compare/arms.hpp"
#include "stepbench/harness/journal/journal.hpp"

namespace stepbench {

/// Gives the arms turns of a few steps each, in a fresh random order every time, so that whatever
/// else the machine does slows them alike. It keeps the turns that every arm has finished.
class Turns {
 public:
  Turns(Arms& arms, std::uint64_t seed, Journal* journal);

  Arms& arms() const { return arms_; }
  std::int64_t count() const { return std::ssize(records.front().lead_ins_ns); }
  /// How long the turns so far took, on average; at least 1.
  Ns mean_ns() const { return std::max<Ns>(total_ns_ / std::max<Ns>(taken_, 1), 1); }

  /// Runs a block whose samples are not kept, and returns them.
  std::vector<double> warm(std::size_t arm, const Block& block);
  /// Times this many single calls. The record keeps them, unless the warm-up grows too long for
  /// that.
  std::vector<double> warm_timed(std::size_t arm, std::int64_t calls);
  Probe probe(std::size_t arm);

  /// One turn of every arm, by the plan.
  void take(bool traced = false);
  /// Times one call of every arm on the device. Returns false, and keeps nothing, if one cannot be.
  bool take_on_device();
  /// Makes the first `turns` part of the warm-up.
  void drop(std::int64_t turns);
  /// The calls of that arm in the turns that are kept, without the first `turns` of them.
  std::int64_t calls_after(std::size_t arm, std::int64_t turns) const;

  Plan plan;
  std::vector<std::vector<double>> samples_ns;  ///< of each arm
  std::vector<ArmRecord> records;

 private:
  void update_journal();

  Arms& arms_;
  Journal* journal_;
  std::size_t in_journal_ = 0;  // samples of each arm
  std::mt19937_64 random_;
  std::vector<std::size_t> order_;
  std::int64_t taken_ = 0;
  Ns total_ns_ = 0;
};

}  // namespace stepbench
