#pragma once

#include "stepbench/result/result.hpp"
#include "stepbench/tracers/record/recorder.hpp"

namespace stepbench {

/// Profiles a program that was not written for us; see `record_program`. The setting `exit_status`
/// holds its status, as a shell gives it. One that a signal ended leaves an incomplete result.
Result record_run(const RecordOptions& options);

}  // namespace stepbench
