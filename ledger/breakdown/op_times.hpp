#pragma once

#include <optional>

#include "stepbench/ledger/breakdown/measured_steps.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench::breakdown {

/// Sets the `step_ns` of each op and each Python function, so that they change as their rows did
/// from the replayed to the `fitted` cells. The times of both are those of one call. Adds the ops
/// that only the measured steps had. Returns each op's new time over its replayed one.
OpTimes set_step_times(const ReplayedSteps& steps, const Cells& fitted,
                       const std::optional<MeasuredSteps>& measured, Result& result);

}  // namespace stepbench::breakdown
