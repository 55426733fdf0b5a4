#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/trace/stack_table.hpp"

namespace stepbench {

/// What a CPU's performance counters, or the kernel's own, can count.
enum class Counter : std::uint8_t {
  cycles,
  instructions,
  branches,
  branch_misses,
  cache_references,  ///< this and the next: the last-level cache
  cache_misses,
  front_end_stalls,  ///< this and the next are in cycles
  back_end_stalls,
  scalar_arithmetic,
  vector_arithmetic,
  remote_loads,  ///< from another NUMA node's memory
  page_faults,
};

/// What the kernel saw of every thread of a process and its children. Lists are in order of time.
struct Activity {
  using ThreadId = std::int32_t;

  /// A sample, which stands for `period_ns` of a thread's CPU time.
  struct Sample {
    Ns time_ns = 0;
    ThreadId thread = 0;
    StackId stack = empty_stack;  ///< in `Trace::stacks`
    std::int32_t node = 0;        ///< the NUMA node that it ran on
    bool spinning = false;        ///< it was busy-waiting for work in a thread pool's runtime
  };

  enum class State : std::uint8_t { running, blocked, preempted, absent };

  /// A thread's state from this instant on.
  struct Switch {
    Ns time_ns = 0;
    ThreadId thread = 0;
    State state = State::running;
  };

  /// An instant at which a counter had counted another `Ticks::weight` events.
  struct Tick {
    Ns time_ns = 0;
    ThreadId thread = 0;
  };

  struct Ticks {
    std::vector<Tick> ticks{};
    double weight = 0;
    std::string refused{};  ///< why it did not count; empty if it did
  };

  struct Thread {
    std::string name{};
    std::int32_t process = 0;
  };

  /// Why there is nothing at all; empty if the kernel allowed perf events.
  std::string refused{};
  /// Whether samples also fall in the kernel's code, which takes privileges.
  bool kernel_sampled = false;
  /// Why functions have no names; empty if they have.
  std::string no_symbols{};
  /// Whether every context switch is here.
  bool switches_whole = true;
  Ns period_ns = 0;

  std::map<ThreadId, Thread> threads{};
  std::vector<Sample> samples{};
  std::vector<Switch> switches{};
  std::map<Counter, Ticks> counters{};
  /// The resident memory of the first process, by NUMA node.
  std::map<std::int32_t, std::int64_t> node_bytes{};
};

}  // namespace stepbench
