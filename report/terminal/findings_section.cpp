#include "stepbench/report/terminal/sections.hpp"

namespace stepbench::terminal {

void findings_section(Page& page, const Result& result) {
  page.gap();
  if (result.findings.empty()) return page.field("findings", {"none"});
  page.paragraph("findings", Tone::strong);
  for (const Finding& finding : result.findings) {
    page.paragraph("[" + finding.code + "] " + finding.message, Tone::warning, 2);
    page.paragraph("→ " + finding.remedy, Tone::plain, 4);
  }
}

}  // namespace stepbench::terminal
