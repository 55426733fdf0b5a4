#pragma once

#include "stepbench/tracers/formats/timings/cells.hpp"
#include "stepbench/tracers/formats/timings/timings.hpp"

namespace stepbench::timings {

struct Table {
  char separator = no_separator;
  std::vector<std::string> headings;  ///< empty where the file has none
  std::vector<Row> rows;              ///< below the headings and any title
};

/// Finds the separator, and where the data starts.
Table read_table(std::string_view text, const TimingsOptions& options);

/// The number of cells that most rows with numbers have.
std::size_t usual_width(const std::vector<Row>& rows);

}  // namespace stepbench::timings
