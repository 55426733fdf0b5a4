#pragma once

#include "stepbench/result/result.hpp"
#include "stepbench/tracers/record/recorder.hpp"

namespace stepbench {

struct RecordedRun {
  Result result;
  int exit_status = 0;  ///< the program's, as a shell gives it
};

/// Profiles a program that was not written for us; see `record_program`. If it fails, or a signal
/// ends it, the result is incomplete.
RecordedRun record_run(const RecordOptions& options);

}  // namespace stepbench
