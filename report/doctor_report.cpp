#include "stepbench/report/doctor_report.hpp"

#include <fmt/format.h>

#include <ostream>

#include "stepbench/harness/doctor/doctor.hpp"
#include "stepbench/report/terminal/page.hpp"
#include "stepbench/support/json_writer.hpp"

namespace stepbench {

void print(const std::vector<Check>& checks, std::ostream& out, const Terminal& terminal) {
  using terminal::Tone;
  constexpr int indent = 4;
  terminal::Page page{terminal};
  for (const Check& check : checks) {
    const Tone tone = check.health == Health::ok       ? Tone::good
                      : check.health == Health::absent ? Tone::plain
                                                       : Tone::warning;
    page.paragraph(fmt::format("[{}] {}: {}", name_of(check.health), check.name, check.summary),
                   tone);
    for (const std::string& detail : check.details) page.paragraph(detail, Tone::faint, indent);
    if (!check.fix.empty()) page.paragraph("Fix: " + check.fix, Tone::strong, indent);
  }
  page.gap();
  page.paragraph(
      healthy(checks) ? "No problems found." : "There are problems; each has its fix above.",
      Tone::strong);
  out << page.text();
}

void write_json(const std::vector<Check>& checks, std::ostream& out) {
  JsonWriter json{out, 4};
  json.begin_object().key("healthy").boolean(healthy(checks)).key("checks").begin_array();
  for (const Check& check : checks) {
    json.begin_object().key("name").string(check.name).key("health").string(name_of(check.health));
    json.key("summary")
        .string(check.summary)
        .key("fix")
        .string(check.fix)
        .key("details")
        .begin_array();
    for (const std::string& detail : check.details) json.string(detail);
    json.end().end();
  }
  json.end().end();
}

}  // namespace stepbench
