#pragma once

#include <filesystem>
#include <string_view>

#include "stepbench/tracers/formats/trace_file.hpp"

namespace stepbench {

/// Reads a trace in any format of docs/trace-formats.md, compressed or not. The content decides;
/// "-" is standard input. Of a file that holds several ranks, it gives the first.
///
/// Times are Unix nanoseconds wherever the file allows: Kineto, XPlane with a `profile_start_time`,
/// TF1. Otherwise they count from the file's own zero, which for ONNX Runtime is
/// `get_profiling_start_time_ns()`. Without step marks, the whole trace is one step; a trace with
/// no events has none.
///
/// The undamaged parts of a damaged file are read. Throws InputError for a file that cannot be
/// read, is not a trace or is beyond the limits in docs/trace-formats.md.
Trace read_trace(const std::filesystem::path& path, const ReadOptions& options = {});

/// The same, with what the file says about itself.
TraceFile read_trace_file(const std::filesystem::path& path, const ReadOptions& options = {});

/// The same for each rank that the file holds: one, or those of a merged or Nsight Systems trace.
std::vector<TraceFile> read_ranks(const std::filesystem::path& path,
                                  const ReadOptions& options = {});

/// As `read_trace_file`, for a file's content, which must not be compressed.
TraceFile parse_trace(std::string_view bytes, const ReadOptions& options = {});

/// Adds a profiler's trace to a live one, with `offset_ns` added to its times: for Unix times, the
/// live clock minus Unix time. Its steps are dropped. Host threads are matched by id; where the
/// file's ids are not the system's (XPlane), its main thread goes to the thread of the live steps.
void merge_trace(Trace& live, const Trace& imported, Ns offset_ns);

}  // namespace stepbench
