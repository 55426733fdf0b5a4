#include <fmt/format.h>

#include <algorithm>

#include "stepbench/report/terminal/analysis_sections.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/trace/families.hpp"

namespace stepbench::terminal {
namespace {

constexpr std::size_t most_rows = 5;

void idle_table(Page& page, const Result& result) {
  const DeviceDiagnosis& diagnosis = *result.device_diagnosis;
  Breakdown idle;
  for (const Category row : ledger_rows)
    idle[row] = as_measured_ns(result, row, diagnosis.idle_ns[row].value_or(0));
  std::vector<std::string> phrases{format_duration(total_ns(idle)) + " a step"};
  for (const Category row : ledger_rows) {
    const double share = *idle[row] / total_ns(idle);
    if (share >= 0.01) phrases.push_back(fmt::format("{} {}", name_of(row), format_percent(share)));
  }
  page.gap();
  page.field("device idle", phrases);

  std::vector<std::vector<Cell>> rows{{{"while the host was in"}, {"idle/step"}, {"row"}}};
  for (const IdleCause& cause : diagnosis.idle_causes) {
    if (rows.size() > most_rows) break;
    rows.push_back({{cause.name},
                    {format_duration(as_measured_ns(result, cause.category, cause.idle_ns))},
                    {std::string{name_of(cause.category)}, Tone::faint}});
  }
  if (rows.size() > 1 && page.detail())
    page.table({Column::name, Column::figure, Column::extra}, std::move(rows));
}

void launch_table(Page& page, const DeviceDiagnosis& diagnosis) {
  std::vector<std::vector<Cell>> rows{
      {{"device work, whole trace"}, {"time"}, {"count"}, {"from"}}};
  for (const Launch& launch : diagnosis.launches) {
    if (rows.size() > most_rows) break;
    const std::string from = !launch.op.empty()     ? launch.op
                             : !launch.call.empty() ? launch.call
                                                    : "(no launch)";
    rows.push_back({{shortened_to(short_kernel_name(launch.kernel), 44)},
                    {format_duration(static_cast<double>(launch.device_ns))},
                    {format_count(launch.count)},
                    {shortened_to(from, 32)}});
  }
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::extra}, std::move(rows));
  if (diagnosis.devices.size() < 2) return;
  std::vector<std::string> phrases;
  phrases.reserve(diagnosis.devices.size());
  for (const DeviceUse& use : diagnosis.devices) {
    phrases.push_back(
        fmt::format("{}: {}", use.device, format_duration(static_cast<double>(use.busy_ns))));
  }
  page.field("devices busy", phrases);
}

}  // namespace

void device_section(Page& page, const Result& result) {
  if (!result.device_diagnosis || result.steps.empty()) return;
  idle_table(page, result);
  if (result.source && page.detail()) launch_table(page, *result.device_diagnosis);
}

}  // namespace stepbench::terminal
