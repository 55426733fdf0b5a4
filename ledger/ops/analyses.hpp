#pragma once

#include "stepbench/ledger/ops/op_timeline.hpp"
#include "stepbench/result/measurement.hpp"
#include "stepbench/trace/activity.hpp"

// Each fills in its member of `collected.ops`, which are still in the order of their OpIds.
namespace stepbench::collect {

void add_threading(const OpTimeline& timeline, const Activity& activity, Collected& collected);
/// Call it after `add_threading`, which finds how much CPU time the samples should cover.
void add_hotspots(const OpTimeline& timeline, const Activity& activity, Collected& collected);
void add_uarch(const OpTimeline& timeline, const Activity& activity, Collected& collected);
void add_memory_access(const OpTimeline& timeline, const Activity& activity, Collected& collected);
void add_memory(const OpTimeline& timeline, const Trace& trace, Collected& collected);

/// Call it after `add_threading`: an op's roof depends on how many threads it uses.
void add_roofline(const OpTimeline& timeline, const Trace& trace, std::int64_t cpus,
                  const Peaks& peaks, Collected& collected);

}  // namespace stepbench::collect
