
#include "stepbench/report/attribution_text.hpp"
#include "stepbench/report/device_text.hpp"
#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/report/terminal/text_table.hpp"

namespace stepbench::terminal {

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
