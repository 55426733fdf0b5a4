#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"

namespace stepbench {

/// A native function. Where no symbol covers the code, its name is its library's, in brackets.
struct NativeFunction {
  std::string name{};
  std::string library{};
};

/// What a CPU's performance counters, or the kernel's own, can count.
enum class Counter : std::uint8_t {
  cycles,
  instructions,
  branches,
  branch_misses,
  cache_references,  ///< this and the next are of the last level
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

  /// One period of a thread's CPU time.
  struct Sample {
    Ns time_ns = 0;
    ThreadId thread = 0;
    std::uint32_t stack = 0;  ///< in `stacks`
    std::int32_t node = 0;    ///< the NUMA node that it ran on
  };

  struct Stack {
    std::vector<std::uint32_t> functions{};  ///< the outermost first
    bool spinning = false;                   ///< it waits for work, in a thread pool's runtime
  };

  enum class State : std::uint8_t { running, blocked, preempted, absent };

  /// A thread's state from this instant on.
  struct Switch {
    Ns time_ns = 0;
    ThreadId thread = 0;
    State state = State::running;
  };

  /// An instant at which a counter had advanced by another `weight`.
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
  std::vector<NativeFunction> functions{};
  std::vector<Stack> stacks{};
  std::vector<Sample> samples{};
  std::vector<Switch> switches{};
  std::map<Counter, Ticks> counters{};
  /// The resident memory of the first process, by NUMA node.
  std::map<std::int32_t, std::int64_t> node_bytes{};
};

}  // namespace stepbench
