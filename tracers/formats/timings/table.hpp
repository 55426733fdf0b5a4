#pragma once

#include "stepbench/tracers/formats/timings/cells.hpp"

namespace stepbench::timings {

struct Table {
  char separator = no_separator;
  std::vector<std::string> headings;  ///< empty where the file has none
  std::vector<Row> rows;              ///< below the headings and any title
};

bool is_numeral(const std::string& cell);
bool has_numeral(const Row& row);

/// The number of cells that most rows with numbers have.
std::size_t usual_width(const std::vector<Row>& rows);

}  // namespace stepbench::timings
