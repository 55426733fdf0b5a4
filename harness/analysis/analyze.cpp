#include "stepbench/harness/analysis/analyze.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/harness/analysis/import_findings.hpp"
#include "stepbench/ledger/account.hpp"
#include "stepbench/stats/series.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/range_names.hpp"

namespace stepbench {
namespace {

std::vector<double> walls_of(const Trace& trace, Phase phase) {
  std::vector<double> walls;
  for (const Step& step : trace.steps) {
    if (step.phase == phase) walls.push_back(static_cast<double>(step.wall_ns()));
  }
  return walls;
}

// A profiler that is stopped just after it marks a step leaves that step short and nearly empty.
std::optional<std::string> why_a_stub(const Trace& trace, std::span<const double> walls) {
  constexpr double small = 0.2;
  if (walls.size() < 2) return std::nullopt;
  const double usual_ns = stats::median(walls.first(walls.size() - 1));
  if (walls.back() >= small * usual_ns) return std::nullopt;
  const Step& last = trace.steps.back();
  double in_last = 0;
  double earlier = 0;
  for (const Event& event : trace.events) {
    if (event.kind != EventKind::span || event.start_ns < trace.steps.front().start_ns) continue;
    if (event.start_ns < last.end_ns) ++(event.start_ns < last.start_ns ? earlier : in_last);
  }
  const double usual_events = earlier / static_cast<double>(walls.size() - 1);
  if (in_last >= small * usual_events) return std::nullopt;
  return fmt::format(
      "the profiler stopped just after it began: it has {} and {:.0f} host events, where the "
      "others have {} and {:.0f}",
      format_duration(walls.back()), in_last, format_duration(usual_ns), usual_events);
}

void take_samples(const Trace& trace, Result& result) {
  Imported& source = *result.source;
  result.samples_ns = walls_of(trace, Phase::measured);
  result.warmup.samples_ns = walls_of(trace, Phase::warmup);
  result.warmup.calls = std::ssize(result.warmup.samples_ns);
  if (const auto traced = walls_of(trace, Phase::traced); !traced.empty()) {
    result.traced_pass = {std::ssize(traced), stats::median(traced)};
    const double untraced_ns = result.samples_ns.empty() ? 0 : stats::median(result.samples_ns);
    if (untraced_ns > 0) result.tracing_overhead = result.traced_pass->median_ns / untraced_ns - 1;
  }
  if (source.format == "stepbench" || source.steps_from == "named") return;
  if (auto reason = why_a_stub(trace, result.samples_ns)) {
    source.left_out.push_back(
        {trace.steps.back().index, source.step_names.back(), std::move(*reason)});
    result.samples_ns.pop_back();
  }
}

void stretch_to_wall(Ns wall_ns, Result& result) {
  const std::size_t counted = result.steps.size() - result.source->left_out.size();
  std::vector<double> walls;
  walls.reserve(counted);
  for (std::size_t i = 0; i < counted; ++i) {
    walls.push_back(static_cast<double>(result.steps[i].wall_ns));
  }
  if (const double usual_ns = stats::median(walls); static_cast<double>(wall_ns) < usual_ns) {
    throw InputError(fmt::format(
        "--wall {} is shorter than the {} of a step in {}; give the time of one whole step",
        format_duration(static_cast<double>(wall_ns)), format_duration(usual_ns),
        result.source->path));
  }

  Ns total = 0;
  Gap largest{.kind = "outside_timeline"};
  for (std::size_t i = 0; i < counted; ++i) {
    StepLedger& step = result.steps[i];
    const Ns extra = std::max<Ns>(wall_ns - step.wall_ns, 0);
    if (extra > largest.duration_ns) largest = {largest.kind, step.index, step.wall_ns, extra};
    *step.ledger_ns[Category::unattributed] += extra;
    step.wall_ns += extra;
    walls[i] = static_cast<double>(step.wall_ns);
    total += extra;
  }
  *result.ledger_ns[Category::unattributed] += total;
  if (result.device_diagnosis) *result.device_diagnosis->idle_ns[Category::unattributed] += total;
  result.source->outside_timeline_ns = total;
  result.samples_ns = std::move(walls);
  result.notes.emplace_back("the step time is the one given with --wall");
  if (total == 0) return;
  result.gaps.insert(
      std::ranges::lower_bound(result.gaps, largest.duration_ns, std::greater{}, &Gap::duration_ns),
      largest);
}

// The ledger's sums are exact integers, and must stay within 64 bits.
void check_total_time(const Trace& trace, const AnalyzeOptions& options, const std::string& path) {
  double total_ns = static_cast<double>(trace.steps.size()) *
                    static_cast<double>(options.wall ? options.wall->count() : 0);
  for (const Step& step : trace.steps) total_ns += static_cast<double>(step.wall_ns());
  for (const Event& event : trace.events) {
    total_ns += static_cast<double>(event.end_ns - event.start_ns);
  }
  if (total_ns > 2e18) {
    throw InputError(fmt::format("{}: its steps and events add up to more than 60 years", path));
  }
}

}  // namespace

Result analyze(TraceFile file, const std::filesystem::path& path, const AnalyzeOptions& options) {
  Trace& trace = file.trace;
  const std::vector<Step> steps = ledger_steps(trace);
  if (steps.empty()) {
    throw InputError(fmt::format("{}: the trace holds no {}", path.string(),
                                 trace.steps.empty() ? "timed events" : "step after its warm-up"));
  }
  check_total_time(trace, options, path.string());

  // Every run folder's trace has the same name.
  const bool in_run_folder = file.source.format == "stepbench" && path.filename() == "trace.json";
  Result result = new_result(
      "analyze",
      (in_run_folder ? path.parent_path().filename() / path.filename() : path.filename()).string());
  Imported& source = result.source.emplace(Imported{std::move(file.source), path.string()});
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    if (trace.steps[i].phase != steps.front().phase) continue;
    source.step_names.push_back(std::move(file.step_names[i]));
  }
  if (source.steps_from == "whole_trace" && source.format != "tf1_timeline") {
    source.suggested_steps = repeating_ranges(trace);
  }
  if (!options.read.step_name.empty()) result.settings["step"] = options.read.step_name;

  account(TraceIndex{trace}, steps, result);
  take_samples(trace, result);
  if (options.wall) {
    result.settings["wall_ns"] = std::int64_t{options.wall->count()};
    stretch_to_wall(options.wall->count(), result);
  }
  result.stats = stats::summarize(result.samples_ns);
  if (options.wall) result.stats.median_ci_ns.reset();  // one figure repeated is no evidence
  add_import_findings(result);
  if (options.keep_trace) result.trace = std::make_shared<const Trace>(std::move(trace));
  return result;
}

}  // namespace stepbench
