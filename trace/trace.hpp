#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/support/fields.hpp"
#include "stepbench/trace/category.hpp"
#include "stepbench/trace/names.hpp"
#include "stepbench/trace/stack_table.hpp"
#include "stepbench/trace/work.hpp"

namespace stepbench {

struct Activity;
struct Samples;

using TrackId = std::uint32_t;
using EventIndex = std::uint32_t;  ///< a position in `Trace::events`

/// How a track's events count in a step that runs on another track.
enum class TrackRole : std::uint8_t {
  step,        ///< runs steps of its own, and counts for those alone
  worker,      ///< works for whichever step is running: autograd, an executor's pool
  background,  ///< never counts: an input pipeline's threads
  device,      ///< a stream on an accelerator
};

/// A host thread or a device stream.
struct Track {
  std::string name{};
  TrackRole role = TrackRole::worker;
  std::int64_t id = 0;      ///< the thread's or stream's number in its source
  std::int32_t device = 0;  ///< which accelerator, for a stream
};

enum class EventKind : std::uint8_t {
  span,    ///< a range on a host thread: an op, an API call, a group
  kernel,  ///< this and the next two run on a device
  copy,
  memset,
  off_cpu,  ///< the thread was switched out. Claims only time that no span claims
};

/// The inputs and call stack of an op, where a profiler recorded them. Calls that agree share one.
struct OpDetail {
  /// In the profiler's notation, such as "[[32,784],[784,10]]". Names "" if it gave none.
  NameId shapes = 0;
  NameId types = 0;  ///< the same for the element types, where they are given separately
  StackId stack = empty_stack;
  /// The name scopes that the op was made in, where its own name lacks them: "encoder/dense/dot".
  /// For a compiled layer, the layers that it holds.
  std::optional<NameId> scope{};
  std::optional<CountedWork> work{};
};

/// A position in `Trace::details`, counted from 1.
using DetailId = std::uint32_t;
inline constexpr DetailId no_detail = 0;
inline constexpr DetailId max_op_details = (1U << 20U) - 1;
inline constexpr std::int64_t max_event_bytes = (std::int64_t{1} << 43U) - 1;

/// Something that took the half-open interval [start_ns, end_ns) on one track.
struct Event {
  Ns start_ns = 0;
  Ns end_ns = 0;
  NameId name = 0;
  TrackId track = 0;
  Category category = Category::host_ops;
  EventKind kind = EventKind::span;
  std::uint32_t correlation = 0;  ///< shared by device work and the call that launched it; 0: none
  // These two share a word, since a large trace's memory is mostly its events.
  std::int64_t bytes : 44 = 0;  ///< moved by a copy or memset; 0: unknown
  DetailId detail : 20 = no_detail;

  /// Clamps `count` to between 0 and `max_event_bytes`.
  void set_bytes(std::int64_t count) {
    bytes = std::clamp<std::int64_t>(count, 0, max_event_bytes) & max_event_bytes;
  }
  /// An id beyond `max_op_details` becomes `no_detail`.
  void set_detail(DetailId id) { detail = (id > max_op_details ? no_detail : id) & max_op_details; }
};
static_assert(sizeof(Event) <= 40);

enum class Phase : std::uint8_t {
  warmup,
  measured,
  traced,  ///< in the pass with heavy tracers, outside the headline statistics
};

/// What the operating system counted for a step's thread between the step's boundaries.
struct OsUsage {
  Ns cpu_ns = 0;
  Ns blocked_ns = 0;    ///< off the CPU of its own accord
  Ns preempted_ns = 0;  ///< off the CPU although ready to run
  std::int64_t minor_faults = 0;
  std::int64_t major_faults = 0;
  std::int64_t voluntary_switches = 0;
  std::int64_t involuntary_switches = 0;
  /// The part of `cpu_ns` in the kernel. It is counted in clock ticks, so only long sums are exact.
  Ns system_ns = 0;
  /// Minor faults of the process's other threads. Short steps leave theirs to a later step.
  std::int64_t other_threads_faults = 0;

  OsUsage& operator+=(const OsUsage& other);
};
STEPBENCH_FIELDS(OsUsage) {
  STEPBENCH_FIELD(cpu_ns, sum);
  STEPBENCH_FIELD(blocked_ns, sum);
  STEPBENCH_FIELD(preempted_ns, sum);
  STEPBENCH_FIELD(minor_faults, sum);
  STEPBENCH_FIELD(major_faults, sum);
  STEPBENCH_FIELD(voluntary_switches, sum);
  STEPBENCH_FIELD(involuntary_switches, sum);
  STEPBENCH_FIELD(system_ns, sum);
  STEPBENCH_FIELD(other_threads_faults, sum);
}

/// Calls `visit(name, counter)` for each counter of an OsUsage, by the name that it has in files.
template <class Usage, class Visit>
void for_each_counter(Usage& usage, Visit&& visit) {
  for_each_field<OsUsage>([&](const char* name, auto member, auto) { visit(name, usage.*member); });
}

struct Step {
  Ns start_ns = 0;
  Ns end_ns = 0;
  TrackId track = 0;
  Phase phase = Phase::measured;
  std::int64_t index = 0;  ///< its number within the phase, or in the imported file
  std::optional<OsUsage> os{};
  bool resumed = false;  ///< it continues the step before it, after a pause

  Ns wall_ns() const { return end_ns - start_ns; }
};

/// A quantity, such as a queue's depth, from this instant on.
struct CounterSample {
  Ns time_ns = 0;
  NameId name = 0;
  double value = 0;
};

/// Names a counter at the start of a step: how long it waited for input where no span shows that.
inline constexpr std::string_view input_wait_counter = "wait for input (ns)";

/// Names a counter: the time of one traced step in page faults that only the tracers cause, on
/// threads other than the step's.
inline constexpr std::string_view worker_faults_counter =
    "tracers' page faults on workers (ns a step)";

/// Why the work at a link's `to` end had to follow the work at its `from` end.
enum class LinkKind : std::uint8_t {
  /// From the start of a call to the start of the device work that it queued. A trace stores these
  /// as `Event::correlation`; `TraceIndex::for_each_link` lists them with the others.
  launch,
  /// From the start of a forward op to the start of its backward op.
  backward,
  /// From where a framework handed a task or a tensor over to where it was taken up.
  producer,
  /// From `begin_flow` to `end_flow`, such as from a batch to the step that took it.
  flow,
  /// Work queued on the stream `to_track` after `to_ns` waits for the work queued on `from_track`
  /// before `from_ns`. These are the times of cudaStreamWaitEvent and of its cudaEventRecord.
  stream_wait,
  /// The host call that returns at `to_ns` waited for the work queued on the stream `from_track`
  /// before `from_ns`: the call's own start, or that of the cudaEventRecord that it waited for.
  stream_sync,
  /// The same for every stream of the device that `from_track` belongs to.
  device_sync,
};

/// Whether it is one of the last three kinds, whose ends need not lie within any event.
inline bool is_wait(LinkKind kind) { return kind >= LinkKind::stream_wait; }

/// An ordering between two instants, each on a track. Its ends are times and not event positions,
/// so it stays valid when events are sorted, dropped or merged.
struct Link {
  LinkKind kind = LinkKind::flow;
  NameId name = 0;
  TrackId from_track = 0;
  TrackId to_track = 0;
  Ns from_ns = 0;
  Ns to_ns = 0;

  bool operator==(const Link&) const = default;
};

/// Time that a profiler says it spent on itself, on no known thread. It counts for no ledger row.
/// Where the thread is known, it is an event instead, named by `conventions::profiler`.
struct ProfilerOverhead {
  Ns start_ns = 0;
  Ns end_ns = 0;
  NameId name = 0;
};

/// What a heavy tracer adds to a thread's time for each event that has one of `names`. Both times
/// are 0 where that was not calibrated.
struct EventCost {
  NameId tracer = 0;
  Ns inside_ns = 0;   ///< between the event's start and its end
  Ns outside_ns = 0;  ///< just before and after it
  std::vector<NameId> names{};

  Ns total_ns() const { return inside_ns + outside_ns; }
  bool operator==(const EventCost&) const = default;
};

/// An amount, such as an allocation's size, that counts for the op that its thread was in at the
/// time.
struct Mark {
  enum class Kind : std::uint8_t { flops, bytes, allocation, release };

  Ns time_ns = 0;
  TrackId track = 0;
  Kind kind = Kind::flops;
  std::int64_t amount = 0;
  const void* block = nullptr;  ///< that was allocated or released
};

/// Counts of what was dropped, repaired, skipped, untimed or unmatched, by name.
using Quality = std::map<std::string, std::int64_t>;

/// What happened, from a live run or a file, on one clock and with every event's category decided.
/// Events may come in any order; steps are in order of their start.
struct Trace {
  Names names{};
  std::vector<Track> tracks{};
  std::vector<Event> events{};
  std::vector<Step> steps{};
  /// The calls in each step after the warm-up. It is 0 in a trace of ours that does not say.
  std::int64_t calls_per_step = 1;
  /// In a run of ours, the calls before the first measured step. `steps` may hold only some of
  /// them.
  std::int64_t warmup_calls = 0;
  std::vector<CounterSample> counters{};
  std::vector<Link> links{};  ///< of every kind but `launch`
  std::vector<OpDetail> details{};
  std::vector<ProfilerOverhead> overheads{};
  /// At least one for each heavy tracer that ran. Together they name all its events.
  std::vector<EventCost> costs{};
  /// Whether all threads shared one CPU, so that none ran while the step's thread did.
  bool one_cpu = false;
  StackTable stacks{};  ///< those of `details`, `samples` and `activity`
  Quality quality{};
  std::shared_ptr<const Samples> samples{};  ///< from the sampler, where it ran
  /// `marks` and `activity` feed the per-op analyses, and are not saved.
  std::vector<Mark> marks{};
  std::shared_ptr<const Activity> activity{};
  /// The rows that the source can see. A row that it cannot see, and that gets no time, is null and
  /// not 0.
  PerRow<bool> observed{};

  /// Null if the event has none.
  const OpDetail* detail_of(const Event& event) const;

  TrackId add_track(Track track);
  /// The track of the host thread numbered `id`, added as a worker if it is new.
  TrackId thread_track(std::int64_t id);
};

std::string_view name_of(TrackRole role);
std::string_view name_of(EventKind kind);
std::string_view name_of(LinkKind kind);
std::string_view name_of(Phase phase);

}  // namespace stepbench
