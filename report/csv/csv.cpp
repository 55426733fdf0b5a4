#include "stepbench/report/csv/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "stepbench/support/csv.hpp"
#include "stepbench/support/encoding.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

std::string cell(std::string_view name) {
  std::string text = valid_utf8(name);
  std::erase(text, '\0');
  const std::string_view start = trim(text).substr(0, 1);
  if (text.starts_with('\t') || text.starts_with('\r') || start.find_first_of("=+-@") == 0) {
    text.insert(0, "'");
  }
  return csv_cell(text);
}

std::string cell(std::optional<std::int64_t> number) {
  return number ? std::to_string(*number) : "";
}

// Calls `write(result, prefix)` for the result, or for each rank of a job.
template <class Write>
void write_table(const Result& result, std::ostream& out, std::string_view heading, Write write) {
  out << (result.ranks.empty() ? "" : "rank,trace,") << heading << "\r\n";
  if (result.ranks.empty()) write(result, "");
  for (const Result& rank : result.ranks) {
    const auto number = rank.source ? rank.source->rank : std::nullopt;
    write(rank, fmt::format("{},{},", cell(number), cell(rank.name)));
  }
}

}  // namespace

void write_steps_csv(const Result& result, std::ostream& out) {
  std::string heading = "index,name,wall_ns,device_busy_ns";
  for (const Category row : ledger_rows) heading += fmt::format(",{}_ns", name_of(row));
  write_table(result, out, heading + ",left_out", [&](const Result& of, const std::string& prefix) {
    const Imported none;
    const Imported& source = of.source ? *of.source : none;
    for (std::size_t i = 0; i < of.steps.size(); ++i) {
      const StepLedger& step = of.steps[i];
      std::string line = fmt::format("{}{},{},{},{}", prefix, step.index,
                                     i < source.step_names.size() ? cell(source.step_names[i]) : "",
                                     step.wall_ns, cell(step.device_busy_ns));
      for (const Category row : ledger_rows) line += "," + cell(step.ledger_ns[row]);
      const auto left_out = std::ranges::find(source.left_out, step.index, &LeftOutStep::index);
      out << line << ',' << (left_out == source.left_out.end() ? "" : cell(left_out->reason))
          << "\r\n";
    }
  });
}

void write_ops_csv(const Result& result, std::ostream& out) {
  write_table(result, out, "name,category,count,self_ns,total_ns,background,step_ns",
              [&](const Result& of, const std::string& prefix) {
                for (const Op& op : of.ops) {
                  out << fmt::format("{}{},{},{},{},{},{},{:.1f}\r\n", prefix, cell(op.name),
                                     name_of(op.category), op.count, op.self_ns, op.total_ns,
                                     op.background, op.step_ns);
                }
              });
}

}  // namespace stepbench
