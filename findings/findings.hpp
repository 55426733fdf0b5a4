#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Applies every rule in rules.def to a result that has its figures, and orders the findings by the
/// time at stake, after `incomplete`. What the rules found earlier is replaced, so drawing again
/// gives the same findings. A finding keeps its prediction, whose gain is then its time at stake.
///
/// A workload's own finding stays, and takes the place of a rule's with the same code. A comparison
/// also shows those of its arms' workloads.
void draw_findings(Result& result);

}  // namespace stepbench
