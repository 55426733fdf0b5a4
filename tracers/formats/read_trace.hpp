#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/trace/source.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench {

struct ReadOptions {
  /// Takes the outermost host ranges of this name as the steps, in place of the file's marks. A
  /// number at the end of a range's name is ignored, and a final `*` matches anything.
  std::string step_name{};
  /// A file that is larger than this, unzipped, is refused.
  std::int64_t max_bytes = std::int64_t{16} << 30;
  /// Adds `marks` for the work of each op whose shapes are in the file.
  bool infer_work = false;
};

struct TraceFile {
  Trace trace{};
  TraceSource source{};
  std::vector<std::string> step_names{};  ///< one for each of `trace.steps`
};

/// Reads a Kineto trace, an XPlane, a TF1 timeline, an ONNX Runtime profile, our own trace.json or
/// any other Chrome trace, gzipped or not. The content decides; "-" is standard input.
///
/// Times are Unix nanoseconds wherever the file allows: Kineto, XPlane with a `profile_start_time`,
/// TF1. Otherwise they count from the file's own zero, which for ONNX Runtime is
/// `get_profiling_start_time_ns()`. Without step marks, the whole trace is one step; a trace with
/// no events has none.
///
/// All that is sound in a damaged file is read. Throws InputError for a file that cannot be read,
/// is not a trace or is beyond the limits in docs/trace-formats.md.
Trace read_trace(const std::filesystem::path& path, const ReadOptions& options = {});

/// The same, with what the file says about itself.
TraceFile read_trace_file(const std::filesystem::path& path, const ReadOptions& options = {});

/// The same for a file's content, which must not be gzipped.
TraceFile parse_trace(std::string_view bytes, const ReadOptions& options = {});

/// Adds a profiler's trace to a live one, with `offset_ns` added to its times: for Unix times, the
/// live clock minus Unix time. Its steps are dropped. Host threads are matched by id; where the
/// file's ids are not the system's (XPlane), its main thread goes to the thread of the live steps.
void merge_trace(Trace& live, const Trace& imported, Ns offset_ns);

}  // namespace stepbench
