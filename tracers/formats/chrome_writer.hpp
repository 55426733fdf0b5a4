#pragma once

#include <iosfwd>

#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// Writes `trace` in Chrome's trace event format, for Perfetto and chrome://tracing. Times count
/// from the trace's first instant and keep every nanosecond. docs/results.md describes the layout.
void write_chrome_trace(const Trace& trace, std::ostream& out);

}  // namespace stepbench
