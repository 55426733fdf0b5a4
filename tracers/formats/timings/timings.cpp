#include "stepbench/tracers/formats/timings/timings.hpp"

#include <fmt/format.h>

#include "stepbench/support/encoding.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/support/parse_json.hpp"
#include "stepbench/tracers/formats/readers.hpp"

namespace stepbench {
namespace {

const formats::Reader* reader_of(std::string_view bytes) {
  auto in = formats::ByteStream::of(bytes, ReadOptions{}.max_bytes);
  return formats::find_reader(in);
}

std::vector<Timings> all_series(std::string_view bytes, const TimingsOptions& options) {
  const formats::Reader* reader = reader_of(bytes);
  if (reader != nullptr && reader->kind == FileKind::trace) {
    throw InputError(
        fmt::format("it is {}, not timings; read it with bench analyze", reader->description));
  }
  const std::string text = decode_text(bytes);
  if (reader != nullptr) return reader->read_timings(text, options);
  if (json::opener(text) == '\0') throw InputError("this is not text; save a spreadsheet as CSV");
  // A syntax error, if there is one, is the more useful message.
  if (json::parse(text).is_array() && !options.column.empty())
    return formats::record_list_reader().read_timings(text, options);
  throw InputError(
      "this JSON is not a list of numbers or of records with a time, nor from stepbench, Google "
      "Benchmark, hyperfine, pyperf, pytest-benchmark, asv, nvbench, llama-bench or trtexec");
}

}  // namespace

std::vector<Timings> parse_timings(std::string_view bytes, const TimingsOptions& options) {
  std::vector<Timings> all = all_series(bytes, options);
  std::erase_if(
      all, [](const Timings& series) { return series.times_ns.empty() && series.error.empty(); });
  if (all.empty()) throw InputError("there are no times in it");
  for (const Timings& series : all) {
    for (const double time : series.times_ns) {
      if (time >= 0 && time < 1e18) continue;
      throw InputError(fmt::format("{:g} ns is not a time that a step can take", time));
    }
  }
  return all;
}

std::vector<Timings> read_timings(const std::filesystem::path& path,
                                  const TimingsOptions& options) {
  std::error_code ignored;
  const auto file = std::filesystem::is_directory(path, ignored) ? path / "result.json" : path;
  const std::string bytes = read_file(file, largest_timings_bytes);
  const std::string name = path == "-" ? "standard input" : path.string();
  try {
    std::vector<Timings> all = parse_timings(bytes, options);
    if (all.front().name.empty()) all.front().name = path == "-" ? name : path.filename().string();
    for (Timings& series : all) series.file = path == "-" ? "/dev/stdin" : file;
    return all;
  } catch (const InputError& error) {
    throw InputError(name + ": " + error.what());
  }
}

}  // namespace stepbench
