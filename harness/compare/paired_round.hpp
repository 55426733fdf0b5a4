#pragma once

#include "stepbench/harness/compare/arms.hpp"
#include "stepbench/harness/journal/journal.hpp"

namespace stepbench {

/// Warms the arms up, gives them turns, and finishes their results. A failure or Ctrl-C leaves the
/// round incomplete, with the turns so far.
Round run_round(Arms& arms, const RoundTask& task, Journal* journal);

}  // namespace stepbench
