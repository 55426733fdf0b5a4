#pragma once

#include "stepbench/support/json_writer.hpp"
#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

// The tracers' calibrated costs, in the header of trace.json.
namespace stepbench::formats {

/// Writes `trace.costs` as the member `costs`.
void write_costs(const Trace& trace, JsonWriter& json);

/// Reads that member's value into `trace`. Throws BadTrace for anything else.
void read_costs(JsonCursor& cursor, Trace& trace);

}  // namespace stepbench::formats
