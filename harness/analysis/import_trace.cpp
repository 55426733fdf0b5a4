#include "stepbench/harness/analysis/import_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <regex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/ledger/account.hpp"
#include "stepbench/stats/series.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/privacy/hidden.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/find_traces.hpp"
#include "stepbench/tracers/formats/range_names.hpp"

namespace stepbench {
namespace {

// The time of one call in each of these steps. A step that was paused is several pieces.
std::vector<double> times_of(std::span<const Step> steps, Phase phase, std::int64_t calls) {
  std::vector<double> times;
  for (const Step& step : steps) {
    if (step.phase != phase) continue;
    if (!step.resumed || times.empty()) times.push_back(0);
    times.back() += static_cast<double>(step.wall_ns()) / static_cast<double>(calls);
  }
  return times;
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

// Only the warm-up steps at the start that were timed one after another count. A later one is the
// step in which the tracers set themselves up.
void take_warmup(const Trace& trace, Measurement& measurement) {
  std::size_t count = 0;
  for (std::int64_t next = 0; count < trace.steps.size(); ++count) {
    const Step& step = trace.steps[count];
    if (step.phase != Phase::warmup || (!step.resumed && step.index != next++)) break;
  }
  Warmup& warmup = measurement.warmup;
  warmup.samples_ns = times_of(std::span{trace.steps}.first(count), Phase::warmup, 1);
  warmup.calls = std::max(trace.warmup_calls, std::ssize(warmup.samples_ns));
  if (count > 0 && measurement.source->steps_from == "marks") {
    measurement.first_call = {.wall_ns = warmup.samples_ns.front(), .os = trace.steps.front().os};
  }
}

void take_samples(const Trace& trace, Measurement& measurement) {
  const std::int64_t calls = measurement.calls_per_sample = trace.calls_per_step;
  std::vector<double>& samples = measurement.samples_ns =
      times_of(trace.steps, Phase::measured, calls);
  measurement.traced_samples_ns = times_of(trace.steps, Phase::traced, calls);
  // A range that the user names may be one that only the tracers record.
  if (samples.empty() && measurement.source->steps_from == "named") {
    samples = measurement.traced_samples_ns;
    measurement.samples_are_traced = true;
    measurement.notes.emplace_back(
        "only the traced pass has these steps, so their times include the tracers' cost");
  }
  Imported& source = *measurement.source;
  if (source.format == "stepbench" || source.steps_from == "named") return;
  if (auto reason = why_a_stub(trace, samples)) {
    source.left_out.push_back(
        {trace.steps.back().index, source.step_names.back(), std::move(*reason)});
    samples.pop_back();
  }
}

// Traces of version 0.1 do not say how many calls a step had. The result.json beside them does.
void take_calls_from_result(const std::filesystem::path& folder, Trace& trace) {
  try {
    const Result saved = load(folder / "result.json");
    trace.calls_per_step = saved.calls_per_sample;
    trace.warmup_calls = saved.warmup.calls;
  } catch (const InputError&) {
    trace.calls_per_step = 1;  // the trace is then all that there is
  }
}

// The ledger's sums are exact integers, and must stay within 64 bits.
void check_total_time(const Trace& trace, const AnalyzeOptions& options, const std::string& path) {
  double total_ns = static_cast<double>(trace.steps.size()) *
                    static_cast<double>(options.wall ? options.wall->count() : 0) *
                    static_cast<double>(trace.calls_per_step);
  for (const Step& step : trace.steps) total_ns += static_cast<double>(step.wall_ns());
  for (const Event& event : trace.events) {
    total_ns += static_cast<double>(event.end_ns - event.start_ns);
  }
  if (total_ns > 2e18) {
    throw InputError(fmt::format("{}: its steps and events add up to more than 60 years", path));
  }
}

// Profilers name their files after the machine: HOST_PID.TIME.pt.trace.json, and in TensorBoard's
// folders HOST.xplane.pb.
std::filesystem::path without_host(const std::filesystem::path& path) {
  static const std::regex torch{R"((?!rank_|worker_)(.+)(_\d+\.\d+\.pt\.trace\.json.*))"};
  static const std::regex tensorboard{R"((?!host\.)(.+)(\.xplane\.pb|\.trace\.json\.gz))"};
  const std::string name = path.filename().string();
  std::smatch match;
  if (!std::regex_match(name, match, torch) &&
      !(in_tensorboard_profile(path) && std::regex_match(name, match, tensorboard)))
    return path;
  return path.parent_path() / (privacy::hidden(match.str(1)) + match.str(2));
}

}  // namespace

Measurement import_trace(TraceFile file, const std::filesystem::path& path,
                         const AnalyzeOptions& options) {
  Trace& trace = file.trace;
  const std::vector<Step> steps = ledger_steps(trace);
  if (steps.empty()) {
    throw InputError(fmt::format("{}: the trace holds no {}", path.string(),
                                 trace.steps.empty() ? "timed events" : "step after its warm-up"));
  }
  // Every run folder's trace has the same name, so the folder's goes with it.
  const bool in_run_folder = file.source.format == "stepbench" && path.filename() == "trace.json";
  if (trace.calls_per_step == 0 && in_run_folder) take_calls_from_result(path.parent_path(), trace);
  trace.calls_per_step = std::max<std::int64_t>(trace.calls_per_step, 1);
  check_total_time(trace, options, path.string());
  const std::filesystem::path shown = without_host(path);

  Measurement measurement = new_measurement(
      "analyze",
      (in_run_folder ? path.parent_path().filename() / path.filename() : shown.filename())
          .string());
  measurement.inputs = {std::filesystem::absolute(path)};
  Imported& source = measurement.source.emplace(Imported{std::move(file.source), shown.string()});
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    if (trace.steps[i].phase != steps.front().phase || trace.steps[i].resumed) continue;
    source.step_names.push_back(std::move(file.step_names[i]));
  }
  if (source.steps_from == "whole_trace" && source.format != "tf1_timeline") {
    source.suggested_steps = repeating_ranges(trace);
  }
  if (!options.read.step_name.empty()) measurement.settings["step"] = options.read.step_name;
  if (!options.read.rules_file.empty()) measurement.settings["rules"] = options.read.rules_file;
  measurement.notes = std::move(file.notes);
  if (options.wall)
    measurement.settings["wall_ns"] = *(measurement.wall_ns = options.wall->count());

  measurement.given_peaks = options.peaks;
  measurement.precision = options.precision;
  take_warmup(trace, measurement);
  take_samples(trace, measurement);
  measurement.trace = std::move(trace);
  measurement.keep_trace = options.keep_trace;
  return measurement;
}

}  // namespace stepbench
