#include "stepbench/report/terminal/text_table.hpp"

#include <algorithm>

namespace stepbench::terminal {

void show_table(Page& page, const TextTable& table) {
  if (table.rows.empty()) return;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows(table.rows.size() + 1);
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (std::ranges::all_of(table.rows, [&](const auto& cells) { return cells[i].empty(); }))
      continue;
    columns.push_back(i == 0 ? Column::name : i <= table.figures ? Column::figure : Column::extra);
    rows[0].push_back({table.columns[i]});
    for (std::size_t row = 0; row < table.rows.size(); ++row)
      rows[row + 1].push_back({table.rows[row][i], i > table.figures ? Tone::faint : Tone::plain});
  }
  // Figures are never cut, so on a narrow screen the later ones give way.
  for (std::size_t i = 2 + page.field_width() / 16; i < columns.size(); ++i)
    columns[i] = Column::extra;
  page.gap();
  page.table(columns, std::move(rows));
}

}  // namespace stepbench::terminal
