#include "stepbench/report/terminal/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "stepbench/report/terminal/analysis_sections.hpp"
#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/support/environment.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {

Terminal terminal_for(int descriptor) {
  Terminal terminal;
  const bool interactive = isatty(descriptor) != 0;
  terminal.color = interactive && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  winsize size{};
  if (interactive) ioctl(descriptor, TIOCGWINSZ, &size);
  const double columns = to_number(environment("COLUMNS")).value_or(size.ws_col);
  if (columns > 0) terminal.width = static_cast<int>(std::clamp(columns, 30.0, 100.0));
  return terminal;
}

void print(const Result& result, std::ostream& out, const Terminal& terminal) {
  using namespace stepbench::terminal;
  Page page{terminal};
  heading_section(page, result);
  source_section(page, result);
  ranks_section(page, result);
  timing_section(page, result);
  costs_section(page, result);
  latency_section(page, result);
  comparison_section(page, result);
  findings_section(page, result);
  what_if_section(page, result);
  attribution_section(page, result);
  input_section(page, result);
  ledger_section(page, result);
  ops_section(page, result);
  sampling_section(page, result);
  critical_path_section(page, result);
  device_section(page, result);
  gaps_section(page, result);
  gpu_section(page, result);
  collected_section(page, result);
  samples_section(page, result);
  steps_section(page, result);
  const std::string& text = page.text();
  out << std::string_view{text}.substr(0, text.size() - (text.ends_with("\n\n") ? 1 : 0));
}

void print_predictions(const Result& result, std::ostream& out, const Terminal& terminal) {
  terminal::Page page{terminal};
  page.paragraph(result.name, terminal::Tone::strong);
  if (!result.notes.empty()) page.paragraph(join(result.notes, " · "), terminal::Tone::faint);
  terminal::predictions_section(page, result);
  out << trim(page.text()) << '\n';
}

std::ostream& operator<<(std::ostream& out, const Result& result) {
  print(result, out,
        &out == &std::cout   ? terminal_for(STDOUT_FILENO)
        : &out == &std::cerr ? terminal_for(STDERR_FILENO)
                             : Terminal{});
  return out;
}

}  // namespace stepbench
