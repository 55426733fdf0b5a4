#pragma once

#include <span>
#include <vector>

#include "stepbench/result/ledger.hpp"
#include "stepbench/trace/nesting.hpp"

namespace stepbench {

/// Sums the events that overlap any of `steps`, whole, by name. The most self time comes first.
/// `order` is `events_by_track(trace)`.
std::vector<Op> op_table(const Trace& trace, const std::vector<std::vector<EventIndex>>& order,
                         std::span<const Step> steps);

/// Adds `more` to `ops`, keeping that order.
void merge_ops(std::vector<Op>& ops, const std::vector<Op>& more);

}  // namespace stepbench
