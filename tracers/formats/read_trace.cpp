#include "stepbench/tracers/formats/read_trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"

namespace stepbench {
namespace {

using namespace formats;

TraceFile read_content(ByteStream& in, const ReadOptions& options) {
  const Reader* reader = find_reader(in);
  if (in.window().empty()) {
    throw BadTrace(in.cut_short() ? "its gzip data is cut short" : "it is empty");
  }
  if (reader != nullptr && reader->kind == FileKind::trace) return reader->read_trace(in, options);
  if (reader != nullptr && reader->kind == FileKind::result) {
    throw BadTrace("it is a result, not a trace: give the trace.json beside it");
  }
  if (reader != nullptr) {
    throw BadTrace(fmt::format("not a trace: it is {}. For timings, use bench stats; {}",
                               reader->description, known_formats));
  }
  // JSON that no reader knows may be an empty or damaged Chrome trace, whose reader can tell.
  const std::string_view start = trim(in.window());
  if (start.starts_with('{') || start.starts_with('[')) {
    return chrome_reader().read_trace(in, options);
  }
  throw BadTrace(fmt::format("not a trace: it is neither JSON nor an XPlane; {}", known_formats));
}

TraceFile read_stream(ByteStream& in, const ReadOptions& options) {
  TraceFile file = read_content(in, options);
  file.source.bytes = std::max(file.source.bytes, in.bytes_read());
  return file;
}

}  // namespace

TraceFile read_trace_file(const std::filesystem::path& path, const ReadOptions& options) {
  try {
    ByteStream in{path, options.max_bytes};
    return read_stream(in, options);
  } catch (const BadTrace& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

Trace read_trace(const std::filesystem::path& path, const ReadOptions& options) {
  return read_trace_file(path, options).trace;
}

TraceFile parse_trace(std::string_view bytes, const ReadOptions& options) {
  ByteStream in = ByteStream::of(bytes, options.max_bytes);
  return read_stream(in, options);
}

}  // namespace stepbench
