#include <fmt/format.h>

#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::terminal {

void heading_section(Page& page, const Result& result) {
  std::string title = result.name;
  for (const auto& [name, value] : result.parameters) {
    const std::string text = to_text(value);
    if (!text.empty() && name != script_arguments_key) title += fmt::format(" {}={}", name, text);
  }
  if (result.parameters.contains(script_arguments_key))
    title += " -- " + text_of(result.parameters, script_arguments_key);
  page.paragraph(title, Tone::strong);

  std::vector<std::string> context;
  if (!result.suite) context = result.notes;  // a suite's are many, and follow its table
  if (const auto& machine = result.machine; machine && !machine->cpu.empty()) {
    context.push_back(
        fmt::format("{}, {} CPU{}", machine->cpu, machine->cpus, machine->cpus == 1 ? "" : "s"));
  }
  if (text_of(result.settings, "cold_cache") == "true") {
    context.emplace_back("cold cache: evicted before each step");
  }
  if (!context.empty()) page.paragraph(join(context, " · "), Tone::faint);
  if (!result.complete) page.paragraph("INCOMPLETE: see the findings", Tone::warning);
}

}  // namespace stepbench::terminal
