#include "stepbench/tracers/formats/read_trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"

namespace stepbench {
namespace {

using namespace formats;

std::vector<TraceFile> read_content(ByteStream& in, const Reading& reading) {
  const Reader* reader = find_reader(in);
  if (in.window().empty()) {
    throw BadTrace(in.cut_short() ? "its compressed data is cut short" : "it is empty");
  }
  if (reader != nullptr && reader->kind == FileKind::trace) return reader->read_trace(in, reading);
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
    return chrome_reader().read_trace(in, reading);
  }
  throw BadTrace(fmt::format(
      "not a trace: it is not JSON, SQLite or an XPlane, nor one of those in gzip or Zstandard; {}",
      known_formats));
}

std::vector<TraceFile> read_stream(ByteStream& in, const Reading& reading) {
  std::vector<TraceFile> files = read_content(in, reading);
  for (TraceFile& file : files) file.source.bytes = std::max(file.source.bytes, in.bytes_read());
  const std::string& asked = reading.options.explain;
  const auto explains = [](const TraceFile& file) { return !file.source.explained.empty(); };
  if (!asked.empty() && std::ranges::none_of(files, explains)) {
    files.front().notes.push_back(
        fmt::format("no event is named '{}'; a * in the name stands for any text", asked));
  }
  if (std::vector<std::string> unused = reading.rules.unused(); !unused.empty()) {
    const std::string note =
        fmt::format("these rules matched nothing: {:.400}", join(unused, "; "));
    for (TraceFile& file : files) file.notes.push_back(note);
  }
  return files;
}

}  // namespace

std::vector<TraceFile> read_ranks(const std::filesystem::path& path, const ReadOptions& options) {
  const Reading reading{options};
  try {
    ByteStream in{path, options.max_bytes};
    return read_stream(in, reading);
  } catch (const BadTrace& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

TraceFile read_trace_file(const std::filesystem::path& path, const ReadOptions& options) {
  return std::move(read_ranks(path, options).front());
}

Trace read_trace(const std::filesystem::path& path, const ReadOptions& options) {
  return read_trace_file(path, options).trace;
}

TraceFile parse_trace(std::string_view bytes, const ReadOptions& options) {
  ByteStream in = ByteStream::of(bytes, options.max_bytes);
  return std::move(read_stream(in, Reading{options}).front());
}

}  // namespace stepbench
