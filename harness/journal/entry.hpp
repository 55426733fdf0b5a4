#pragma once

#include <cstdint>

namespace stepbench {

/// The kinds of entry in a journal. Journals outlast a release, so the numbers are fixed.
enum class Entry : std::uint8_t {
  /// A result's JSON: the kind, name and settings of the whole, and a comparison's arms by name.
  whole = 1,
  /// A result's JSON, with the facts of a run or a loop that begins. Its numbers follow.
  run = 2,
  warmup = 3,    ///< times
  counts = 4,    ///< the warm-up's calls and stride, and the calls in a sample
  samples = 5,   ///< times
  finished = 6,  ///< the JSON of a run that has ended, among several of the same work
  best = 7,      ///< the JSON of the best run of a sweep so far

  window = 8,      ///< `LoopWindow::state`
  loop_steps = 9,  ///< for each step: its index and its time

  load = 10,     ///< a load begins: the workers, and the rate or 0
  queries = 11,  ///< for each: when it arrived, was ready, started and ended, from the load's start

  turns = 12,   ///< a round begins anew: the samples in a turn, and each arm's calls in a sample
  paired = 13,  ///< a time of each arm, again and again
  round = 14,   ///< the JSON of a round that has ended

  pace = 15,  ///< the JSON of the open run's Pace
};

}  // namespace stepbench
