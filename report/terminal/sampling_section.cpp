#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

constexpr std::size_t most_listed = 5;
constexpr double least_share = 0.01;

std::string duration(Ns time) { return format_duration(static_cast<double>(time)); }

double share_of_step(const Result& result, double time_ns) {
  return time_ns / total_ns(result.breakdown_ns);
}

void functions_table(Page& page, const Result& result) {
  std::vector<std::vector<Cell>> rows{
      {{"Python outside ops"}, {"self/step"}, {"share"}, {"where"}}};
  std::vector<FunctionTime> functions = result.sampling->functions;
  std::ranges::stable_sort(functions, std::greater{}, &FunctionTime::step_ns);
  for (const FunctionTime& function : functions) {
    const double share = share_of_step(result, function.step_ns);
    if (rows.size() > most_listed || !(share >= least_share)) break;
    const std::filesystem::path file = function.file;
    const bool library = function.file.find("-packages/") != std::string::npos;
    const auto shown = library ? file.parent_path().filename() / file.filename() : file.filename();
    const bool blocked = 2 * function.wait_ns > function.self_ns && function.name != gil_wait_frame;
    rows.push_back(
        {{function.name + (blocked ? " (blocked)" : "")},
         {"~" + format_duration(function.step_ns)},
         {format_percent(share)},
         {function.file.empty() ? "" : fmt::format("{}:{}", shown.string(), function.line),
          Tone::faint}});
  }
  if (rows.size() == 1) return;
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::extra}, std::move(rows));
}

void other_code_field(Page& page, const Result& result) {
  std::vector<std::string> phrases;
  for (const LibraryTime& library : result.sampling->libraries) {
    const double share = share_of_step(result, library.step_ns);
    if (library.row != Category::other_code || share < least_share || phrases.size() == most_listed)
      continue;
    phrases.push_back(fmt::format("{}{}{} {}", library.name,
                                  library.called_from.empty() ? "" : " for ", library.called_from,
                                  format_percent(share)));
  }
  page.field("other code", phrases);
}

void pauses_fields(Page& page, const Result& result) {
  std::vector<std::string> phrases;
  for (const CompilingStep& step : result.compiles) {
    if (phrases.size() == most_listed) {
      phrases.push_back(fmt::format("{} more", result.compiles.size() - most_listed));
      break;
    }
    phrases.push_back(fmt::format("{} in {} step {}", duration(step.compile_ns),
                                  step.phase == "warmup" ? "warm-up" : step.phase, step.index));
  }
  page.field("compile", phrases);
  if (const auto& found = result.garbage_collection; found && found->collections > 0) {
    page.field(
        "garbage",
        {fmt::format("{} collection{} in {} measured steps", format_count(found->collections),
                     found->collections == 1 ? "" : "s", format_count(found->steps)),
         duration(found->total_ns) + " in all", "the longest " + duration(found->longest_ns)});
  }
}

}  // namespace

void sampling_section(Page& page, const Result& result) {
  if (result.sampling) {
    if (page.detail() || result.lines.empty()) functions_table(page, result);
    other_code_field(page, result);
  }
  pauses_fields(page, result);
}

}  // namespace stepbench::terminal
