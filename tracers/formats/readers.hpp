#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "stepbench/tracers/formats/byte_stream.hpp"
#include "stepbench/tracers/formats/reading.hpp"
#include "stepbench/tracers/formats/timings_file.hpp"

namespace stepbench {

enum class FileKind : std::uint8_t {
  unknown,
  trace,    ///< for `read_trace`
  timings,  ///< for `read_timings`
  result,   ///< a saved result.json, for `load`; `read_timings` takes its samples
};

}  // namespace stepbench

namespace stepbench::formats {

/// One file format: how to recognise it and how to read it.
struct Reader {
  FileKind kind;
  /// Completes "it is ..." in an error message.
  std::string_view description;
  /// `start` is the unzipped file's first 256 KiB or more, without a byte-order mark. UTF-16 and
  /// UTF-32 have been converted to UTF-8.
  bool (*recognises)(std::string_view start);
  /// Set for a trace format. Gives one trace for each rank that the file holds. Throws BadTrace.
  std::vector<TraceFile> (*read_trace)(ByteStream& in, const Reading& reading) = nullptr;
  /// Set for any other format. `text` is the whole file as UTF-8. Throws InputError.
  std::vector<Timings> (*read_timings)(std::string_view text,
                                       const TimingsOptions& options) = nullptr;
};

/// Ends the error message for a file that is not a trace.
inline constexpr std::string_view known_formats =
    "bench analyze reads Kineto, Nsight Systems, XPlane, rocprofv3, TF1, ONNX Runtime and Chrome "
    "traces, and its own trace.json";

// The table of formats. Each line names a function `Reader NAME()`, which the format's own file
// defines. The first reader that recognises a file gets it, so specific formats come first.
// For example, an XPlane starts with a line feed that may be followed by a bracket, like JSON.
// clang-format off
#define STEPBENCH_READERS(READER) \
  READER(nsys_reader)             \
  READER(nsys_report_reader)      \
  READER(xplane_reader)           \
  READER(perfetto_reader)         \
  READER(rocprofv3_reader)        \
  READER(chrome_reader)           \
  READER(llama_bench_reader)      \
  READER(saved_result_reader)     \
  READER(json_lines_reader)       \
  READER(pytest_benchmark_reader) \
  READER(pyperf_reader)           \
  READER(nvbench_reader)          \
  READER(google_benchmark_reader) \
  READER(asv_reader)              \
  READER(hyperfine_reader)        \
  READER(trtexec_reader)          \
  READER(record_list_reader)      \
  READER(number_list_reader)      \
  READER(table_reader)
// clang-format on

#define STEPBENCH_DECLARE_READER(name) Reader name();
STEPBENCH_READERS(STEPBENCH_DECLARE_READER)
#undef STEPBENCH_DECLARE_READER

/// The reader of the file that `in` has just opened, or null if there is none. Afterwards `in`
/// stands at the start of the decoded content.
const Reader* find_reader(ByteStream& in);

}  // namespace stepbench::formats
