#include "stepbench/report/prediction_text.hpp"
#include "stepbench/report/terminal/sections.hpp"

namespace stepbench::terminal {

void findings_section(Page& page, const Result& result) {
  if (result.suite && result.findings.empty()) return;  // its table has those of its runs
  page.gap();
  if (result.findings.empty()) return page.field("findings", {"none"});
  page.paragraph("findings", Tone::strong);
  for (const Finding& finding : result.findings) {
    page.paragraph("[" + finding.code + "] " + finding.message, Tone::warning, 2);
    page.paragraph("→ " + finding.remedy, Tone::plain, 4);
    if (!finding.prediction) continue;
    page.paragraph(gain_text(finding), Tone::good, 4);
    if (!finding.prediction->proof.empty()) page.command("    prove", finding.prediction->proof);
  }
}

}  // namespace stepbench::terminal
