#pragma once

#include "stepbench/tracers/formats/byte_stream.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"

namespace stepbench::formats {

/// Whether a file that starts with these bytes is an XSpace message.
bool looks_like_xplane(std::string_view start);
TraceFile read_xplane(ByteStream& in, const ReadOptions& options);

/// Reads every dialect of Chrome's trace event format.
TraceFile read_chrome(ByteStream& in, const ReadOptions& options);

}  // namespace stepbench::formats
