#pragma once

#include <memory>

#include "stepbench/support/json_writer.hpp"
#include "stepbench/trace/samples.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

// The sampler's samples in the header of trace.json, so that analysing a saved run, as merging
// ranks does, gives the ledger that the run had.
namespace stepbench::formats {

/// Writes one object, with times that count from `origin_ns`.
void write_samples(const Samples& samples, Ns origin_ns, JsonWriter& json);

/// Reads that object. Throws BadTrace for anything else.
std::shared_ptr<const Samples> read_samples(JsonCursor& cursor);

}  // namespace stepbench::formats
