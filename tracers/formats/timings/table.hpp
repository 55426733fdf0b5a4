#pragma once

#include "stepbench/tracers/formats/timings/cells.hpp"

namespace stepbench::timings {

struct Table {
  char separator = no_separator;
  std::vector<std::string> headings;  ///< empty where the file has none
  std::vector<Row> rows;              ///< below the headings and any title
  std::size_t header_width = 0;       ///< as `Row::width`
  /// The headings are the keys or labels of a log, and a row need not have a cell under each.
  bool keyed = false;
};

/// The cell, or nothing where the row is shorter.
std::string_view cell_at(const Row& row, std::size_t column);

/// The heading, or nothing where the column has none.
std::string_view heading_of(const Table& table, std::size_t column);

bool is_numeral(const std::string& cell);
bool has_numeral(const Row& row);

/// The number of cells that most rows with numbers have.
std::size_t usual_width(const std::vector<Row>& rows);

}  // namespace stepbench::timings
