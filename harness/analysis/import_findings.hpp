#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Adds the findings of a live run and those about the file or the job, with remedies that fit a
/// trace which someone else's profiler recorded.
void add_import_findings(Result& result);

}  // namespace stepbench
