#include "stepbench/report/op_tables.hpp"
#include "stepbench/report/terminal/sections.hpp"

namespace stepbench::terminal {

void collected_section(Page& page, const Result& result) {
  if (!result.collected) return;
  for (const OpTable& table : op_tables(*result.collected, {.ops = 5, .parts = 3})) {
    page.gap();
    page.paragraph(table.title, Tone::strong);
    std::vector<std::vector<Cell>> rows(1);
    for (const std::string& heading : table.columns) rows.back().push_back({heading});
    for (const std::vector<std::string>& texts : table.rows) {
      std::vector<Cell>& row = rows.emplace_back();
      for (const std::string& text : texts) row.push_back({text});
    }
    std::vector<Column> columns(table.columns.size(), Column::figure);
    columns.front() = Column::name;
    if (!table.rows.empty()) page.table(columns, std::move(rows));
    for (const std::string& note : table.notes) page.paragraph(note, Tone::faint);
  }
}

}  // namespace stepbench::terminal
