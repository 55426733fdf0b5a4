#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "stepbench/tracers/formats/timings/table.hpp"

namespace stepbench::timings {

/// Makes a table of lines that each name their own values.
class KeyedTable {
 public:
  /// A table keeps this many keys: the named one, then those of times, then the most frequent.
  static constexpr std::size_t most_keys = 64;

  void start_row(std::size_t line) { rows_.emplace_back().line = line; }
  void add(std::string key, std::string value);
  Table take(std::string_view named) &&;

 private:
  struct Line {
    std::size_t line = 0;
    std::vector<std::pair<std::size_t, std::string>> values;
  };
  std::unordered_map<std::string, std::size_t> ids_;
  std::vector<std::string> keys_;
  std::vector<std::size_t> counts_;
  std::vector<Line> rows_;
};

}  // namespace stepbench::timings
