#pragma once

#include <cstdint>
#include <span>

#include "stepbench/harness/timing/step_log.hpp"
#include "stepbench/tracers/host/span_recorder.hpp"

namespace stepbench {

/// How many spans and steps fit in a trace cap, with the memory that analysing them takes.
struct TraceBudget {
  explicit TraceBudget(std::int64_t cap_bytes);

  std::size_t spans;
  std::size_t steps;
};

/// Stops `spans` and puts the light tracers' records together. Steps from the first dropped span on
/// are left out, since their ledgers would be wrong.
Trace assemble_trace(SpanRecorder& spans, std::span<StepLog* const> logs);

/// For a trace that lacks some of the context switches: the steps' counters then speak instead.
void forget_switches(Trace& trace);

}  // namespace stepbench
