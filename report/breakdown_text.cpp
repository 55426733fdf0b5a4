#include "stepbench/report/breakdown_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

std::string steps_text(const Result& result) {
  const std::size_t left_out = result.source ? result.source->left_out.size() : 0;
  const auto count =
      std::max<std::int64_t>(std::ssize(result.steps) - static_cast<std::int64_t>(left_out), 1);
  return fmt::format("{} step{}", format_count(count), count == 1 ? "" : "s");
}

void add_correction(const Result& result, std::vector<std::string>& phrases) {
  const BreakdownBasis& basis = result.breakdown_basis;
  phrases.push_back(fmt::format("{}, traced at {} each", steps_text(result),
                                format_duration(basis.traced_ns.value_or(0))));
  for (const RemovedCost& cost : basis.removed) {
    phrases.push_back(fmt::format("less {} for {}", format_duration(cost.step_ns), cost.tracer));
    if (cost.events > 0) phrases.back() += fmt::format(" ({} events)", format_number(cost.events));
  }
  if (!basis.uncalibrated.empty())
    phrases.push_back(fmt::format("nothing taken out for {}", join(basis.uncalibrated, " or ")));
  phrases.push_back("replays to " + format_duration(basis.replayed_ns.value_or(0)));
  phrases.back() += basis.replay_error ? fmt::format(", {:+.1f}% from the measured step",
                                                     100 * *basis.replay_error)
                                       : ", with no untraced step to check it against";
  std::vector<std::string> rows;
  rows.reserve(basis.measured_rows.size());
  for (const Category row : basis.measured_rows) rows.emplace_back(name_of(row));
  if (!rows.empty())
    phrases.push_back(fmt::format("timed in the measured steps: {}", join(rows, ", ")));
}

}  // namespace

std::string breakdown_title(const Result& result) {
  const BreakdownBasis& basis = result.breakdown_basis;
  if (basis.kind == "corrected")
    return basis.replay_error ? "one mean measured step" : "one step, without the tracers' cost";
  return fmt::format("mean of {}{}", steps_text(result),
                     basis.kind == "traced" ? ", as traced" : "");
}

bool shows_row(const Result& result, Category row) {
  const double least = result.breakdown_basis.kind == "corrected" ? 1e-4 : 0;
  return row_per_step_ns(result, row) > least * total_ns(result.breakdown_ns);
}

std::vector<std::string> basis_phrases(const Result& result) {
  const BreakdownBasis& basis = result.breakdown_basis;
  std::vector<std::string> phrases;
  if (basis.kind == "corrected") {
    add_correction(result, phrases);
  } else if (basis.kind == "traced") {
    phrases.emplace_back("as traced: the profiler's own cost is in the rows");
  } else if (result.tracing_overhead) {
    phrases.push_back(fmt::format("spans add {} to the step, by their count and calibrated cost",
                                  format_percent(*result.tracing_overhead)));
  }
  if (basis.queueing_ns > 0)
    phrases.push_back(
        fmt::format("wait includes {} before a query starts", format_duration(basis.queueing_ns)));
  return phrases;
}

std::string doubt_text(const Result& result) {
  const BreakdownBasis& basis = result.breakdown_basis;
  return basis.uncertain ? "the split is uncertain: " + basis.reason : "";
}

std::vector<std::string> path_phrases(const Result& result) {
  if (!result.critical_path) return {};
  const CriticalPath& path = *result.critical_path;
  const double step_ns = path.step_thread_ns + path.workers_ns + path.device_ns;
  if (!path_has_detail(result)) return {"the step's own thread"};
  std::vector<std::string> phrases;
  for (const auto& [place, time_ns] : {std::pair{"device", path.device_ns},
                                       {"the step's thread", path.step_thread_ns},
                                       {"other threads", path.workers_ns}}) {
    if (time_ns > 0)
      phrases.push_back(fmt::format("{} {}", place, format_percent(time_ns / step_ns)));
  }
  if (path.inferred) phrases.emplace_back("some waits are inferred from the times");
  return phrases;
}

bool path_has_detail(const Result& result) {
  const auto& path = result.critical_path;
  return path && path->workers_ns + path->device_ns > 0.01 * path->step_thread_ns;
}

std::string place_text(const PathPart& part) {
  return part.place == "step"     ? "the step's thread"
         : part.place == "worker" ? "another thread"
                                  : part.place;
}

}  // namespace stepbench
