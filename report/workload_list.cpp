#include "stepbench/report/workload_list.hpp"

#include <fmt/format.h>

#include <ostream>

#include "stepbench/report/terminal/page.hpp"
#include "stepbench/support/json_writer.hpp"

namespace stepbench {

void print(const std::vector<WorkloadSpec>& workloads, std::ostream& out,
           const Terminal& terminal) {
  using terminal::Tone;
  terminal::Page page{terminal};
  for (const WorkloadSpec& workload : workloads) {
    page.gap();
    page.paragraph(workload.name + ": " + workload.description, Tone::strong);
    for (const Parameter& parameter : workload.parameters) {
      const std::string setting = parameter.name + "=" + to_text(parameter.default_value);
      page.paragraph(fmt::format("{:<24} {} ({})", setting, parameter.help, type_of(parameter)),
                     Tone::plain, 2);
    }
  }
  out << page.text();
}

void write_json(const std::vector<WorkloadSpec>& workloads, std::ostream& out) {
  JsonWriter json{out, 3};
  json.begin_array();
  for (const WorkloadSpec& workload : workloads) {
    json.begin_object().key("name").string(workload.name);
    json.key("description").string(workload.description).key("parameters").begin_array();
    for (const Parameter& parameter : workload.parameters) {
      json.begin_object().key("name").string(parameter.name).key("type").string(type_of(parameter));
      json.key("default").string(to_text(parameter.default_value));
      json.key("help").string(parameter.help).end();
    }
    json.end().end();
  }
  json.end();
}

}  // namespace stepbench
