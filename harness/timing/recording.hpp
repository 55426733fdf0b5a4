#pragma once

#include <cstdint>
#include <span>

#include "stepbench/harness/timing/step_log.hpp"
#include "stepbench/tracers/host/span_recorder.hpp"

namespace stepbench {

/// How many spans and steps fit in a trace cap, with the memory that analysing them takes.
struct TraceBudget {
  /// Where few steps are expected, the spans get the room of the rest.
  explicit TraceBudget(std::int64_t cap_bytes, std::size_t most_steps = SIZE_MAX);

  std::size_t steps;
  std::size_t spans;
};

/// Stops `spans` and adds the light tracers' records to `trace`. Steps from the first dropped span
/// on are left out, since their ledgers would be wrong.
void assemble_trace(SpanRecorder& spans, std::span<StepLog* const> logs, Trace& trace);

/// For a trace that lacks some of the context switches. The ledger then uses each step's counters.
void forget_switches(Trace& trace);

/// Keeps the last tenth of a full trace's steps, with their events. That leaves room for a traced
/// pass, and still shows the breakdown what the measured steps held.
Trace thinned(Trace trace);

}  // namespace stepbench
