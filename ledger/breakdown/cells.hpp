#pragma once

#include <compare>
#include <map>
#include <span>
#include <vector>

#include "stepbench/ledger/replay/graph.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench::breakdown {

using replay::CpuState;

/// A class of a step's instants. The measured steps show how long each `spans` and each `state`
/// lasts; only a traced pass shows the `row`.
struct Cell {
  Category spans = Category::unattributed;  ///< the row by the program's own spans alone
  CpuState state = CpuState::running;       ///< of the step's thread
  Category row = Category::unattributed;
  bool sampled = false;  ///< no event covers it, and samples or counters chose the row

  auto operator<=>(const Cell&) const = default;
};

using Cells = std::map<Cell, double>;

/// By name: whether its events come from the light tracers, and so are in the measured steps too.
std::vector<bool> light_names(const Trace& trace);

/// A copy of `trace` with only those events, and without context switches.
Trace light_part(const Trace& trace, const std::vector<bool>& light);

/// Adds the time of all steps of `whole` to `cells`. `light` indexes its light part.
void add_cells(const TraceIndex& whole, const TraceIndex& light, Cells& cells);

inline double share_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// The sum of the cells that `accept` takes.
template <class Accept>
double sum_of(const Cells& cells, Accept accept) {
  double sum = 0;
  for (const auto& [cell, time] : cells) sum += accept(cell) ? time : 0;
  return sum;
}

}  // namespace stepbench::breakdown
