#pragma once

#include "stepbench/report/timings/detail/cells.hpp"
#include "stepbench/report/timings/timings.hpp"

namespace stepbench::timings {

struct Table {
  char separator = '\n';
  std::vector<std::string> headings;  ///< empty where the file has none
  std::vector<Row> rows;              ///< below the headings and any title
};

/// Finds the separator, and where the data starts.
Table read_table(std::string_view text, const TimingsOptions& options);

/// The column that `options` names, or else the only one that can hold the times.
std::size_t choose_column(const Table& table, const TimingsOptions& options);

/// The unit in a heading such as "time (ms)" or "step_us".
std::optional<double> unit_in(std::string_view heading);

/// A heading's words, in lower case.
std::vector<std::string> words_of(std::string_view heading);

}  // namespace stepbench::timings
