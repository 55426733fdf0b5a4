#pragma once

#include <string_view>

#include "stepbench/result/result.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// The name of each span for a run of Python's garbage collector starts with this.
inline constexpr std::string_view garbage_collection_span = "garbage collection";

/// Sets `compiles` and `garbage_collection` from all of the trace's steps. Both happen only now and
/// then, so a ledger of the traced pass would miss those that slowed the measured steps.
void find_pauses(const Trace& trace, Result& result);

}  // namespace stepbench
