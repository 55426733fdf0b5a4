#pragma once

#include <optional>
#include <string_view>

#include "stepbench/trace/trace.hpp"

namespace stepbench::testing {

/// Builds a synthetic trace. Times are in microseconds.
struct MadeTrace {
  static constexpr TrackId main = 0;
  static constexpr TrackId worker = 1;
  static constexpr TrackId stream = 2;
  static constexpr TrackId other_stream = 3;

  Trace trace{.tracks = {{.role = TrackRole::step, .id = 1},
                         {.role = TrackRole::worker, .id = 2},
                         {.role = TrackRole::device},
                         {.role = TrackRole::device}}};
  std::uint32_t launches = 0;

  void step(Ns start, Ns end, Phase phase = Phase::traced, std::optional<OsUsage> os = {}) {
    trace.steps.push_back({start * 1000, end * 1000, main, phase, std::ssize(trace.steps), os});
  }

  Event& add(std::string_view name, Ns start, Ns end, Category row = Category::host_ops,
             TrackId track = main) {
    return trace.events.emplace_back(
        Event{start * 1000, end * 1000, trace.names.intern(name), track, row});
  }

  void off_cpu(Ns start, Ns end, Category row = Category::wait) {
    add(name_of(row), start, end, row).kind = EventKind::off_cpu;
    trace.observed[Category::wait] = trace.observed[Category::preempted] = true;
  }

  /// A launch of 5 µs at `called`, and its kernel.
  void kernel(std::string_view name, Ns called, Ns start, Ns end, TrackId on = stream) {
    add("launch", called, called + 5, Category::launch).correlation = ++launches;
    Event& work = add(name, start, end, Category::device_ops, on);
    work.kind = EventKind::kernel;
    work.correlation = launches;
  }

  void link(LinkKind kind, TrackId from, Ns from_us, TrackId to, Ns to_us) {
    trace.links.push_back({kind, 0, from, to, from_us * 1000, to_us * 1000});
  }

  void cost(std::string_view name, Ns inside, Ns outside) {
    trace.costs.push_back({trace.names.intern("a profiler"),
                           inside * 1000,
                           outside * 1000,
                           {trace.names.intern(name)}});
  }
};

}  // namespace stepbench::testing
