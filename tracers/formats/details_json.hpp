#pragma once

#include "stepbench/support/json_writer.hpp"
#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

// Ops' input shapes and stacks, and the profiler's overheads, in the header of trace.json.
namespace stepbench::formats {

/// Writes `trace.details` and `trace.overheads` as one object. Times count from `origin_ns`.
void write_details(const Trace& trace, Ns origin_ns, JsonWriter& json);

/// Reads that object into `trace`. Throws BadTrace for anything else.
void read_details(JsonCursor& cursor, Trace& trace);

}  // namespace stepbench::formats
