#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/nsys/read_export.hpp"
#include "stepbench/tracers/formats/readers.hpp"

namespace stepbench::formats {
namespace {

// AMD's two profilers write SQLite files too.
void refuse_other_database(const nsys::Database& database, const ByteStream& in) {
  const auto& tables = database.tables();
  const std::string file = in.is_regular_file() ? shell_word(in.path().string()) : "FILE";
  if (tables.contains("rocpd_api") && tables.contains("rocpd_op")) {
    throw BadTrace(
        fmt::format("it is a rocpd database of rocmProfileData, which bench does not read. Convert "
                    "it with that "
                    "project's script: python3 tools/rpd2tracing.py {} trace.json",
                    file));
  }
  if (std::ranges::any_of(tables, [](const auto& name) { return name.starts_with("rocpd_"); })) {
    throw BadTrace(fmt::format(
        "it is a rocpd database, which bench does not read. Record with rocprofv3 --output-format "
        "json, or convert it: rocpd convert -i {} --output-format pftrace, and then traceconv json "
        "FILE.pftrace trace.json",
        file));
  }
  if (!tables.contains("StringIds") && !tables.contains("NVTX_EVENTS")) {
    throw BadTrace(
        fmt::format("not a trace: it is an SQLite database, but no export of Nsight Systems; {}",
                    known_formats));
  }
}

std::vector<TraceFile> read_nsys(ByteStream& in, const Reading& reading) {
  std::error_code ignored;
  const bool in_place = in.is_plain_file();
  while (!in_place && in.extend()) {
  }
  if (in.cut_short()) throw BadTrace("its compressed data is cut short");
  const auto size = in_place ? static_cast<std::int64_t>(file_size(in.path(), ignored)) : 0;
  in.check_size(size);
  const nsys::Database database =
      in_place ? nsys::Database{in.path()} : nsys::Database{in.window()};
  refuse_other_database(database, in);
  std::vector<TraceFile> files = nsys::read_export(database, reading);
  for (TraceFile& file : files) file.source.bytes = size;
  return files;
}

}  // namespace

Reader nsys_reader() {
  return {.kind = FileKind::trace,
          .description = "an SQLite database",
          .recognises = [](std::string_view start) { return start.starts_with("SQLite format 3"); },
          .read_trace = read_nsys};
}

}  // namespace stepbench::formats
