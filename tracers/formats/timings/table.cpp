#include "stepbench/tracers/formats/timings/table.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace stepbench::timings {

std::string_view cell_at(const Row& row, std::size_t column) {
  return column < row.cells.size() ? std::string_view{row.cells[column]} : "";
}

std::string_view heading_of(const Table& table, std::size_t column) {
  return column < table.headings.size() ? std::string_view{table.headings[column]} : "";
}

bool is_numeral(const std::string& cell) { return numeral_in(cell).has_value(); }
bool has_numeral(const Row& row) { return std::ranges::any_of(row.cells, is_numeral); }

std::size_t usual_width(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> counts{{0, 0}};
  for (const Row& row : std::span{rows}.first(std::min<std::size_t>(rows.size(), 1000))) {
    if (has_numeral(row)) ++counts[row.cells.size()];
  }
  return std::ranges::max_element(
             counts, {}, [](const auto& entry) { return std::pair{entry.second, entry.first}; })
      ->first;
}

}  // namespace stepbench::timings
