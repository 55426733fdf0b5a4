#pragma once

// A few steps of one or more ranks, as tasks that can be run again and again.

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "stepbench/ledger/attribution/rules.hpp"
#include "stepbench/trace/family.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench::prediction {

using TaskId = std::uint32_t;
using KindId = std::uint32_t;
using ContextId = std::uint32_t;
inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

/// An event's name within the events around it. Device work lies within its launch. Context 0 is
/// that of time in no event, and a parent has a lower id than its children.
struct Context {
  ContextId parent = 0;
  NameId name = 0;
};

/// The part of a task's time that one of the user's lines has.
struct LineShare {
  NameId file = 0;
  std::int64_t line = 0;
  double share = 0;
};

/// All that a change can know about a task. Tasks that agree in it share one.
struct Kind {
  ContextId context = 0;
  NameId layer = none;         ///< its path
  NameId stage = none;         ///< of a fetch on this thread
  NameId launched = none;      ///< for a call: the device work that it queues
  KindId cause = none;         ///< for backward work: the forward op
  std::uint32_t lines = none;  ///< a position in `Program::line_sets`
  attribution::StepPhase phase = attribution::StepPhase::rest;
  Category row = Category::unattributed;
  Family family = Family::none;
  bool on_device = false;
  bool blocked = false;    ///< its thread needs no CPU
  bool preempted = false;  ///< its thread waits for a CPU

  bool operator==(const Kind&) const = default;
  bool is_input() const { return !on_device && phase == attribution::StepPhase::input; }
};

/// A stretch of a thread, or one piece of device work. It starts when the task before it on its
/// lane has ended and its waits are over.
struct Task {
  Ns start_ns = 0;  ///< this and the next are as recorded, with any wait
  Ns end_ns = 0;
  double work_ns = 0;
  float lead_ns = 0;    ///< the device's pause after the task before
  float tracer_ns = 0;  ///< the part of `work_ns` that is the tracers' cost
  KindId kind = 0;
  std::uint32_t step = 0;  ///< that ran or launched it, counted within the lap
};

/// Why a task waits. These are bits, so that a change can lift several kinds.
enum WaitKind : std::uint8_t {
  for_thread = 1,
  for_launch = 2,
  for_stream = 4,
  for_sync = 8,     ///< the host asked for a result
  for_upload = 16,  ///< a copy to the device blocks its call
  for_queue = 32,   ///< the launch queue is full
  for_rank = 64,
  for_step = 128,  ///< the harness waits at the end of a step
};

struct Wait {
  TaskId to = 0;
  TaskId from = 0;
  float done = 1;  ///< the share of the work of `from` that must be done
  float delay_ns = 0;
  WaitKind kind = for_thread;
  std::uint8_t laps_back = 0;
  /// With `laps_back`: when the wait ended in the recording, counted from the start of the lap.
  double recorded_ns = std::numeric_limits<double>::lowest();
};

/// A thread or a stream. It has the tasks [first, end).
struct Lane {
  TaskId first = 0;
  TaskId end = 0;
  std::uint32_t rank = 0;
  TrackRole role = TrackRole::worker;
  Ns busy_ns = 0;  ///< at the start of the recorded lap, with work from before
};

/// A call that queues device work.
struct Launch {
  TaskId call = none;  ///< its last task; `none` where the trace lacks it
  TaskId work = 0;
  Ns op_start_ns = 0;  ///< of the outermost op around the call
  Ns op_end_ns = 0;
  EventKind kind = EventKind::kernel;
  std::int64_t bytes = 0;
};

/// A rank's part in a collective.
struct Collective {
  NameId name = 0;
  TaskId arrival = 0;  ///< a task without work, just before the transfer
};

struct Rank {
  Ns start_ns = 0;   ///< of the lap, on the rank's own clock
  Ns offset_ns = 0;  ///< by how much it started the recorded lap after the first rank
  Ns steps_ns = 0;   ///< the recorded length of its steps
  std::uint32_t step_lane = 0;
  std::vector<Launch> launches{};         ///< in the order of their calls
  std::vector<Collective> collectives{};  ///< in the order of their starts
  double kernel_gap_ns = 0;               ///< the usual pause between two queued kernels
};

/// One lap holds each of the steps once, and the next lap follows at once.
struct Program {
  Names names{};
  std::vector<Context> contexts{{0, names.intern("")}};
  std::vector<std::vector<LineShare>> line_sets{};
  std::vector<Kind> kinds{};
  std::map<NameId, std::string> kernels{};  ///< the short name of each piece of device work
  std::vector<Rank> ranks{};
  std::vector<Lane> lanes{};
  std::vector<Task> tasks{};
  std::vector<Wait> waits{};
  /// For each gradient that a backward pass stores: the kind of that work, and its elements where
  /// the trace has them.
  std::vector<std::pair<KindId, double>> gradients{};

  std::uint32_t steps = 0;
  double calls = 0;              ///< of the step function, in one lap
  std::int64_t queue_depth = 0;  ///< of a stream's launch queue
  bool guessed_waits = false;

  const Kind& kind_of(TaskId task) const { return kinds[tasks[task].kind]; }
  const std::string& name_of(const Kind& kind) const { return names[contexts[kind.context].name]; }

  /// Calls `visit(task)` for each task of a rank.
  template <class Visit>
  void for_each_task(std::size_t rank, Visit visit) const {
    for (const Lane& lane : lanes) {
      for (TaskId id = lane.first; lane.rank == rank && id < lane.end; ++id) visit(id);
    }
  }
};

}  // namespace stepbench::prediction
