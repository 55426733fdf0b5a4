#pragma once

#include "stepbench/ledger/prediction/program.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench::prediction {

/// Adds a rank to the program: the steps of `window`, which `window_of` made from the trace of
/// `result`. Throws Refused if they cannot be replayed.
void add_rank(const Trace& window, const Result& result, Program& program);

/// Makes the ranks wait for each other in their collectives. Returns whether they share any.
bool join_ranks(Program& program);

}  // namespace stepbench::prediction
