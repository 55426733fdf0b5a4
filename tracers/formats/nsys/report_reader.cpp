#include <fmt/format.h>

#include "stepbench/support/child_process.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/private_folder.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/nsys/read_export.hpp"
#include "stepbench/tracers/formats/readers.hpp"

// A .nsys-rep is in a closed format, which only the user's own nsys can export.
namespace stepbench::formats {
namespace {

namespace fs = std::filesystem;

// Returns why it failed, or nothing. What nsys prints is dropped, since it may quote the report.
std::string run_nsys_export(const fs::path& report, const fs::path& output) {
  std::string failure;
  try {
    failure = run_child({"nsys", "export", "--type", "sqlite", "--output", output.string(),
                         fs::absolute(report)})
                  .failure;
  } catch (const InputError& error) {
    return std::string{"there is no nsys on the PATH that runs ("} + error.what() + ")";
  }
  std::error_code ignored;
  if (failure.empty() && fs::is_regular_file(output, ignored)) return {};
  return interrupted() ? "its export was interrupted"
                       : "nsys could not export it, perhaps because a later version recorded it";
}

nsys::Database exported(const ByteStream& in, std::int64_t& bytes) {
  std::string failure = "it is compressed or comes from a pipe";
  if (in.is_plain_file()) {
    const InterruptGuard until_removed;
    const PrivateFolder folder;  // the export holds the recorder's environment
    const fs::path output = folder.path() / "export.sqlite";
    failure = run_nsys_export(in.path(), output);
    if (failure.empty()) {
      bytes = static_cast<std::int64_t>(fs::file_size(output));
      in.check_size(bytes);
      return nsys::Database{output};  // which stays readable once its name is removed
    }
  }
  throw BadTrace(fmt::format(
      "it is a report of Nsight Systems, which must be exported first, and {}. Run this, and give "
      "bench the .sqlite file that it writes: nsys export --type sqlite {}",
      failure, in.is_plain_file() ? shell_word(in.path().string()) : "FILE.nsys-rep"));
}

std::vector<TraceFile> read_nsys_report(ByteStream& in, const Reading& reading) {
  std::int64_t bytes = 0;
  std::vector<TraceFile> files = nsys::read_export(exported(in, bytes), reading);
  for (TraceFile& file : files) file.source.bytes = bytes;
  return files;
}

}  // namespace

Reader nsys_report_reader() {
  return {
      .kind = FileKind::trace,
      .description = "a report of Nsight Systems",
      .recognises =
          [](std::string_view start) { return start.starts_with("NVIDIA Tegra Profiler Report"); },
      .read_trace = read_nsys_report};
}

}  // namespace stepbench::formats
