#pragma once

#include <optional>

#include "stepbench/ledger/breakdown/replayed_steps.hpp"

namespace stepbench::breakdown {

/// What the light tracers saw in the measured steps. Times are totals over those in the trace.
struct MeasuredSteps {
  double wall_ns = 0;
  PerRow<double> spans_ns{};  ///< `unattributed` is the time in no span
  OpTimes ops{};
  /// The share of their time that a framework's graph waited for input, if it says so.
  std::optional<double> input_share{};
};

/// Empty if the trace holds no measured step.
std::optional<MeasuredSteps> measured_steps(const Trace& trace);

/// What the OS counted in one mean call of that phase. Empty if it counted nothing.
std::optional<ThreadUse> thread_use_in(const Trace& trace, Phase phase,
                                       std::int64_t calls_per_step);

/// The share of the ledger's steps in which their thread waited for the GIL, by its stack samples.
double share_waiting_for_gil(const Trace& trace, std::span<const Step> steps);

}  // namespace stepbench::breakdown
