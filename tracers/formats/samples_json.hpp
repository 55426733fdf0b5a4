#pragma once

#include "stepbench/support/json_writer.hpp"
#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

// The sampler's samples are saved in the header of trace.json, so that analysing a saved run gives
// the same ledger as the run did.
namespace stepbench::formats {

/// Writes `trace.samples` as one object, with times that count from `origin_ns`.
void write_samples(const Trace& trace, Ns origin_ns, JsonWriter& json);

/// Reads that object into `trace`. Throws BadTrace for anything else.
void read_samples(JsonCursor& cursor, Trace& trace);

}  // namespace stepbench::formats
