#include <algorithm>

#include "stepbench/report/attribution_text.hpp"
#include "stepbench/report/device_text.hpp"
#include "stepbench/report/terminal/sections.hpp"

namespace stepbench::terminal {
namespace {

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

}  // namespace

void costs_section(Page& page, const Result& result) {
  for (const TextField& field : timing_fields(result)) page.field(field.label, field.phrases);
  show_table(page, costs_table(result, page.detail() ? 10 : 3));
}

void attribution_section(Page& page, const Result& result) {
  const bool detail = page.detail();
  page.gap();
  for (const TextField& field : attribution_fields(result)) page.field(field.label, field.phrases);
  show_table(page, layers_table(result, detail ? 500 : 8));
  show_table(page, lines_table(result, detail ? 30 : 4));
  show_table(page, groups_table(result, detail ? 50 : 4));
  show_table(page, kernels_table(result, detail ? 30 : 0));
  show_table(page, graphs_table(result, detail ? 50 : 4));
  show_table(page, work_table(result, detail ? 20 : 0));
}

}  // namespace stepbench::terminal
