#include "stepbench/tracers/formats/read_trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"

namespace stepbench {
namespace {

using namespace formats;

constexpr std::size_t sniffed_bytes = 4096;

TraceFile read_stream(ByteStream& in, const ReadOptions& options) {
  const std::string_view start = in.at_least(sniffed_bytes);
  if (start.empty()) {
    throw BadTrace(in.cut_short() ? "its gzip data is cut short" : "it is empty");
  }
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    in.decode_utf16();
  } else if (start.starts_with("\xEF\xBB\xBF")) {
    in.consume(3);
  }
  // An XPlane starts with a line feed, and its next byte may be a bracket: it is tried first.
  const bool xplane = looks_like_xplane(in.window());
  TraceFile file = xplane ? read_xplane(in, options) : read_chrome(in, options);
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
