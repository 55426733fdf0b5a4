#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stepbench/trace/source.hpp"
#include "stepbench/trace/trace.hpp"

// What a reader of traces takes and returns.
namespace stepbench {

struct ReadOptions {
  /// Takes the outermost host ranges of this name as the steps, in place of the file's marks. A
  /// number at the end of a range's name is ignored, and a final `*` matches anything.
  std::string step_name{};
  /// A file that is larger than this, unzipped, is refused.
  std::int64_t max_bytes = std::int64_t{16} << 30;
  /// Adds `marks` for the work of each op whose shapes are in the file.
  bool infer_work = false;
  /// A file of rules that class events, to be tried before the built-in ones (docs/rules.md).
  std::string rules_file{};
  /// Lists in `TraceSource::explained` how the events of this name were classed. `*` is any text.
  std::string explain{};
};

struct TraceFile {
  Trace trace{};
  TraceSource source{};
  std::vector<std::string> step_names{};  ///< one for each of `trace.steps`
  std::vector<std::string> notes{};       ///< on parts of the file that were passed over
  /// Whether `source.rank` only counts the processes of a file that holds several.
  bool rank_is_position = false;
};

}  // namespace stepbench
