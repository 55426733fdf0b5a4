#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/trace/machine.hpp"

// What a reader of timings takes and returns.
namespace stepbench {

/// One series of times from a file.
struct Timings {
  std::string name{};
  std::vector<double> times_ns{};
  std::vector<std::string> notes{};
  std::int64_t skipped = 0;  ///< rows with no value, or with a total
  std::int64_t failed = 0;   ///< runs or requests that failed, and are not among the times
  std::optional<Machine> machine{};
  /// How the benchmark failed, if it did. The times, if any, are of its runs that did not fail.
  std::string error{};
  std::filesystem::path file{};  ///< that it was read from, if any
};

struct TimingsOptions {
  std::optional<double> ns_per_unit{};  ///< overrides the file's own unit; one of them is needed
  std::string column{};                 ///< of a table: its heading, or its number from 1
  std::optional<std::int64_t> row{};    ///< of a table whose rows are series: its number from 1
  std::optional<char> decimal{};        ///< '.' or ',', where the file leaves it open
  bool cumulative = false;              ///< the column is a clock, whose differences are the times
};

}  // namespace stepbench
