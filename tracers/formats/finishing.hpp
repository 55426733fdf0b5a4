#pragma once

#include <span>
#include <string>
#include <vector>

#include <set>
#include "stepbench/trace/trace_index.hpp"
#include "stepbench/tracers/formats/trace_file.hpp"

// The passes over an imported trace, once its events are in.
namespace stepbench::formats {

struct StepMark {
  Step step;
  std::string name;
  bool numbered = true;  ///< whether `step.index` is the file's
  bool by_user = false;  ///< whether a rule of the user's made it one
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
  bool serves_any = false;  ///< a driver's thread, which a file lists in a process of its own
  bool works = false;       ///< does more than run Python, poll or wait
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

/// Decides which host threads count for the steps.
/// With `one_process`, those of processes that run no step do not.
void assign_roles(Trace& trace, std::span<const ThreadFacts> facts, bool one_process);

/// The same for a trace that was read from a file. Warns if several processes mark steps.
void assign_roles(TraceFile& file, std::span<const ThreadFacts> facts);

/// Says which rows the file could have shown.
void set_observed(TraceFile& file);

/// On sorted events: counts ranges that overlap without nesting, and gives the Python that runs
/// inside a compilation to `compile`. With `fold_overloads`, an op whose only child has its own
/// name becomes one op, as in PyTorch's summary.
void resolve_nesting(Trace& trace, bool fold_overloads);

/// Counts device work without a launch or before it, and `launches` without device work.
void check_launches(const TraceIndex& index, std::span<const std::uint32_t> launches,
                    Quality& quality);

/// On sorted events: removes those of these names, such as XLA's `while`, that enclose other work.
void drop_containers(Trace& trace, const std::set<NameId>& names);

/// On sorted events, in a trace with no correlation ids: gives one to each call that a flow joins
/// to device work, and to that work.
void take_flows_as_launches(Trace& trace);

/// The calls of tiny copies that spent nearly all of their time waiting for the copy to start.
std::vector<EventIndex> calls_blocked_by_stream(const TraceIndex& index);

/// What CUPTI or a profiler lists as overhead.
struct Overhead {
  Ns start_ns = 0;
  Ns end_ns = 0;
  std::string_view name{};
  Category category = Category::other_code;  ///< any other row is a cost of the program's own
  std::optional<TrackId> track{};
};

/// On sorted events, which stay sorted. An overhead with no track goes to the device call that it
/// lies in, or else to `Trace::overheads`.
void add_overheads(Trace& trace, std::span<const Overhead> overheads);

}  // namespace stepbench::formats
