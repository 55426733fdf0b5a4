#pragma once

#include <optional>
#include <span>

#include "stepbench/ledger/breakdown/cells.hpp"

namespace stepbench::breakdown {

/// What one mean measured step is known to hold.
struct Targets {
  double step_ns = 0;
  std::optional<PerRow<double>> spans_ns{};  ///< they sum to `step_ns`
  std::optional<double> blocked_ns{};        ///< this and the next come together
  std::optional<double> preempted_ns{};
  std::optional<double> input_ns{};  ///< that row, where no span shows it
};

/// How large a part of a difference something takes that lasts `time_ns`, after it has lost
/// `removed_ns` of a tracer's cost.
double looseness(double time_ns, double removed_ns);

/// Moves the `replayed` cells until they have the targets' sums, by iterative proportional fitting
/// (Deming and Stephan, 1940). The least certain cells move most: those that lost the most cost
/// since they were `traced`, and waits for input. The result sums to `step_ns`.
Cells fit(const Cells& replayed, const Cells& traced, const Targets& targets);

/// A time within a row, and how long it was before the tracers' cost was taken out.
struct Movable {
  double* ns;
  double traced_ns;
};

/// Changes the times by `missing_ns` in all, the least certain ones most.
void spread(double missing_ns, std::span<const Movable> times);

}  // namespace stepbench::breakdown
