#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <string_view>
#include "stepbench/trace/machine.hpp"

namespace stepbench {

/// One series of times from a file.
struct Timings {
  std::string name{};
  std::vector<double> times_ns{};
  std::vector<std::string> notes{};
  std::int64_t skipped = 0;  ///< rows with no value, or with a total
  std::optional<Machine> machine{};
};

struct TimingsOptions {
  std::optional<double> ns_per_unit{};  ///< overrides the file's own unit; with neither, it is ns
  std::string column{};                 ///< of a table: its heading, or its number from 1
  std::optional<std::int64_t> row{};    ///< of a table whose rows are series: its number from 1
  std::optional<char> decimal{};        ///< '.' or ',', where the file leaves it open
};

inline constexpr std::size_t largest_timings_bytes = std::size_t{512} << 20;

/// Reads the content of a file in any timings format of readers.hpp, in any encoding that
/// `decode_text` knows. Returns at least one series, none of them empty. If the content is wrong
/// or ambiguous, throws InputError with the line and the remedy.
std::vector<Timings> parse_timings(std::string_view bytes, const TimingsOptions& options = {});

/// The same from a file, gzipped or not, a run folder, or standard input for "-".
std::vector<Timings> read_timings(const std::filesystem::path& path,
                                  const TimingsOptions& options = {});

}  // namespace stepbench
