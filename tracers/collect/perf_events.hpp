#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "stepbench/tracers/collect/counter_events.hpp"
#include "stepbench/tracers/collect/descriptor_room.hpp"
#include "stepbench/tracers/os/perf_ring.hpp"

namespace stepbench::collect {

struct PerfPlan {
  pid_t root = 0;                 ///< watched with every thread and process that it starts
  std::vector<pid_t> others{};    ///< watched alone
  bool from_exec = false;         ///< nothing counts until the root calls exec
  Ns period_ns = 0;               ///< of the CPU-time samples
  std::uint32_t stack_bytes = 0;  ///< copied with each
  std::vector<CounterEvent> counters{};
};

/// The perf events that watch some threads: a clock that also reports switches, mappings and new
/// threads, and the counters. Every record ends with, and a sample starts with, the same fields:
/// see `process_watch.cpp`.
class PerfEvents {
 public:
  explicit PerfEvents(PerfPlan plan);

  /// Why nothing could be opened; empty if it could.
  const std::string& refused() const { return refused_; }
  bool kernel_sampled() const { return kernel_; }
  /// Threads of `others` that could not be watched.
  std::int64_t unwatched() const { return unwatched_; }

  /// The counter behind a sample's id; empty for the clock.
  std::optional<Counter> counter_of(std::uint64_t id) const;

  void drain(const PerfRing::Take& take);
  void disable();

  /// Given that `ticks` samples of the counter arrived: how many events each stands for, or why it
  /// did not count.
  Activity::Ticks outcome(Counter counter, std::int64_t ticks) const;

 private:
  struct Opened {
    CounterEvent event;
    std::vector<Descriptor> descriptors{};
    std::string refused{};
  };

  perf_event_attr attributes(PerfTarget target) const;
  std::string open(PerfTarget target, std::size_t pages, const DescriptorRoom& room);
  std::string open_all(std::size_t pages);
  void fit_counters(std::int64_t targets, std::int64_t room);

  PerfPlan plan_;
  bool kernel_ = true;
  std::string refused_;
  std::int64_t unwatched_ = 0;
  std::list<PerfRing> rings_;
  std::vector<Descriptor> clocks_;  // of the rings, as far as there is room
  std::map<Counter, Opened> counters_;
  std::map<std::uint64_t, Counter> ids_;
};

}  // namespace stepbench::collect
