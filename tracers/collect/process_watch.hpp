#pragma once

#include <deque>
#include <limits>
#include <optional>

#include "stepbench/support/thinned.hpp"
#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/collect/perf_events.hpp"
#include "stepbench/tracers/collect/unwinder.hpp"

namespace stepbench::collect {

/// The perf events that `analyses` need. The caller adds the threads to watch.
PerfPlan plan_for(const Analyses& analyses);

/// Gathers the Activity of a process. One thread at a time may use it.
class ProcessWatch {
 public:
  /// `process` holds the plan's root. `numa` asks where its memory lies.
  ProcessWatch(pid_t process, const PerfPlan& plan, bool numa);

  /// Empties the kernel's buffers; call it every few milliseconds. Samples from `paused_ns` on are
  /// thrown away.
  void drain(Ns paused_ns = std::numeric_limits<Ns>::max());

  /// Stops the events for good.
  void disable() { events_.disable(); }

  /// Sets the trace's `activity`, and counts what was lost in its `quality`.
  void finish(Trace& trace);

 private:
  struct CounterLog {
    Thinned<Activity::Tick> kept{1 << 20};
    std::int64_t seen = 0;
  };
  using Body = std::span<const std::uint64_t>;

  void take_sample(const perf_event_header& header, Body body, Ns paused_ns);
  void take_notice(const perf_event_header& header, Body body);
  void add_switch(const Activity::Switch& change);
  void unwind_oldest();
  void read_numa_maps();

  pid_t process_;
  bool numa_;
  Ns next_numa_ns_ = 0;
  std::map<int, std::int32_t> nodes_;
  Activity activity_;
  PerfEvents events_;
  AddressSpaces spaces_;
  Unwinder unwinder_;
  std::deque<RawSample> backlog_;
  std::size_t backlog_bytes_ = 0;
  Thinned<Activity::Sample> samples_{1 << 19};
  std::map<Counter, CounterLog> counters_;
  std::vector<pid_t> not_inheriting_;
  std::int64_t lost_ = 0;
  std::int64_t unwatched_ = 0;
};

}  // namespace stepbench::collect
