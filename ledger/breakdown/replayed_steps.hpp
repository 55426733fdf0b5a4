#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "stepbench/ledger/breakdown/cells.hpp"
#include "stepbench/ledger/breakdown/savings.hpp"
#include "stepbench/result/breakdown.hpp"
#include "stepbench/result/ledger.hpp"

namespace stepbench::breakdown {

/// Self times by an op's name, its row and whether it ran in the background.
using OpTimes = std::map<std::tuple<std::string, Category, bool>, double>;

void add_op_times(const std::vector<Op>& ops, OpTimes& times);

/// The critical paths of some steps, added up.
struct PathTotals {
  std::map<std::tuple<std::string, Category, std::string>, double> parts{};  ///< as in a PathPart
  bool inferred = false;
};

/// The steps of a traced pass, replayed without the tracers' cost. Times are totals over them.
struct ReplayedSteps {
  Cells traced{};
  Cells replayed{};
  OpTimes ops{};
  OpTimes spans{};  ///< the same for the light tracers' events, were they the only ones
  std::vector<RemovedCost> removed{};
  double sampler_ns = 0;
  /// By position in `Samples::stacks`: how much is left of the stretch that it fell in.
  std::vector<float> stacks_kept{};
  PathTotals path{};
  Savings savings{};
};

/// It replays a few steps at a time, which bounds its memory.
ReplayedSteps replay_steps(const Trace& trace, std::span<const Step> steps);

/// The path of the steps as they are, or of the first few where there are many events. It is empty
/// if even one step has too many.
PathTotals path_as_traced(const Trace& trace, std::span<const Step> steps);

}  // namespace stepbench::breakdown
