#pragma once

#include <string_view>

#include "stepbench/result/result.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// How the name of a span for one run of Python's garbage collector begins.
inline constexpr std::string_view garbage_collection_span = "garbage collection";

/// Sets `compiles` and `garbage_collection` from the trace. Both strike now and then, so
/// a ledger of the traced pass alone would miss those that made measured steps slow.
void find_pauses(const Trace& trace, Result& result);

}  // namespace stepbench
