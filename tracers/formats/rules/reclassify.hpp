#pragma once

#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/formats/rules/explainer.hpp"

namespace stepbench::formats {

/// Applies a user's `name` and `kernel` rules to a trace of our own, whose events have their rows
/// already. Its steps and tracks stay as they were measured.
void reclassify(Trace& trace, const Rules& rules, Explainer& explainer);

}  // namespace stepbench::formats
