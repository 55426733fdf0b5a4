#pragma once

#include <optional>
#include <vector>

#include "stepbench/ledger/prediction/host_tasks.hpp"

namespace stepbench::prediction {

/// One piece of device work, in the order of its stream.
struct Queued {
  const Event* work = nullptr;
  const Event* call = nullptr;  ///< null where the window lacks it
  Ns launched_ns = 0;           ///< of this work and all before it
  Ns done_ns = 0;               ///< the same for its end
  TaskId task = none;           ///< `none` for work that was launched before the window
  bool blocks = false;          ///< its call waited for it
};

struct Stream {
  TrackId track = 0;
  std::vector<Queued> queue{};
  std::ptrdiff_t backlog = 0;  ///< how many were launched before the window

  /// The position of the last work launched before `time`; -1 if there is none.
  std::ptrdiff_t launched_before(Ns time) const;

  /// The position of the last work that had ended by `time`; -1 if there is none.
  std::ptrdiff_t done_by(Ns time) const;

  /// A wait for the work at a position, without its `to`. What came before the window stands for
  /// the end of the lap before. Empty if the lap launches nothing here, or far too little.
  std::optional<Wait> wait_for(std::ptrdiff_t position, WaitKind kind, Ns origin_ns) const;
};

/// Adds the device work of one rank's window to the program, with what each piece waits for: its
/// launch, the work before it, and other streams. Throws Refused if most of it has no launch.
std::vector<Stream> add_streams(const TraceIndex& index, const HostTasks& host, KindFinder& kinds,
                                Program& program);

}  // namespace stepbench::prediction
