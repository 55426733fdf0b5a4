#pragma once

#include <span>

#include "stepbench/ledger/prediction/streams.hpp"

namespace stepbench::prediction {

/// Makes the host of the program's last rank wait for its streams: in synchronising calls, in
/// copies that block, and in launches while the queue is full. With `each_step`, a step ends only
/// when its work has.
void add_call_waits(const TraceIndex& index, const replay::Graph& graph,
                    std::span<const Stream> streams, bool each_step, HostTasks& host,
                    Program& program);

}  // namespace stepbench::prediction
