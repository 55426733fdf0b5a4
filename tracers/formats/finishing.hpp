#pragma once

#include <span>
#include <string>
#include <vector>

#include "stepbench/trace/trace_index.hpp"
#include "stepbench/tracers/formats/trace_file.hpp"

// The passes over an imported trace, once its events are in.
namespace stepbench::formats {

struct StepMark {
  Step step;
  std::string name;
  bool numbered = true;  ///< whether `step.index` is the file's
};

struct StepMarks {
  std::vector<StepMark> host;
  std::vector<StepMark> device;  ///< from the `Steps` lines; they have no track yet
};

/// What a host track's events say about its part in a step.
struct ThreadFacts {
  std::size_t process = 0;
  std::int64_t events = 0;
  bool looks_main = false;
  bool works = false;  ///< does more than run Python, poll or wait
  bool feeds_input = false;
};

/// Orders the events by track and start, with each before those nested in it.
void sort_events(Trace& trace);

/// Sets the file's steps: the ranges named in `options`, else the host's marks, else the devices',
/// else the whole trace. The events must be sorted. `main_track` runs steps that have no track.
void choose_steps(TraceFile& file, StepMarks marks, std::optional<TrackId> main_track,
                  const ReadOptions& options);

/// The host thread that is most likely to drive the work.
std::optional<TrackId> main_thread(const Trace& trace, std::span<const ThreadFacts> facts);

/// Decides which host threads count for the steps. `one_process` leaves other processes out.
void assign_roles(Trace& trace, std::span<const ThreadFacts> facts, bool one_process);

/// On sorted events: counts ranges that overlap without nesting, and gives the Python that runs
/// inside a compilation to `compile`. With `fold_overloads`, an op whose only child has its own
/// name becomes one op, as in PyTorch's summary.
void resolve_nesting(Trace& trace, bool fold_overloads);

/// Counts device work without a launch or before it, and `launches` without device work.
void check_launches(const TraceIndex& index, std::span<const std::uint32_t> launches,
                    Quality& quality);

}  // namespace stepbench::formats
