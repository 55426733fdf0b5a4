#include "stepbench/ledger/figures/warmup_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/ledger/segments.hpp"
#include "stepbench/stats/steady_state.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// Which call a sample began with. `position` counts the warm-up's samples, then the measured ones.
std::int64_t call_at(const Result& result, std::int64_t position) {
  const Warmup& warmup = result.warmup;
  const std::int64_t measured = position - std::ssize(warmup.samples_ns);
  if (measured >= 0) return warmup.calls + measured * result.calls_per_sample;
  if (position <= calls_always_timed) return position;
  return calls_always_timed + (position - calls_always_timed) * warmup.stride;
}

std::optional<Ns> compile_ns_in_first_call(const Trace& trace) {
  if (trace.steps.empty() || trace.steps.front().index != 0) return std::nullopt;
  const Step& first = trace.steps.front();
  std::vector<Segments> compiling;
  for (const Event& event : trace.events) {
    if (event.category == Category::compile && event.start_ns < first.end_ns) {
      compiling.push_back({{event.start_ns, event.end_ns, Category::compile}});
    }
  }
  if (compiling.empty()) return std::nullopt;
  return time_within(overlay_all(std::move(compiling)), first.start_ns, first.end_ns);
}

void note_shape(const stats::SteadyState& state, Warmup& warmup) {
  warmup.shape = name_of(state.shape);
  warmup.swing = state.swing;
  warmup.steady.reset();
  warmup.steady_from.reset();
  warmup.drift_ns.reset();
  if (state.shape != stats::Shape::unknown) warmup.steady = state.shape == stats::Shape::steady;
}

// `times` are consecutive samples that end with the measured ones.
void note_drift(const stats::SteadyState& state, stats::Series times, Result& result) {
  if (!state.gradual) return;
  const double slope = stats::slope_of(times);
  if (slope == 0 || (slope > 0) != (state.shape == stats::Shape::rising)) return;
  result.warmup.drift_ns = slope / static_cast<double>(result.calls_per_sample);
}

}  // namespace

void judge_warmup(double precision, Result& result) {
  Warmup& warmup = result.warmup;
  // Each warm-up sample includes a reading of the clock, and the mean of a batch hardly does. So
  // batched samples are judged alone, as are those that follow calls which were not timed.
  const bool gap = warmup.stride == 1 && warmup.calls > std::ssize(warmup.samples_ns);
  const bool joined = result.calls_per_sample == 1 && !gap;
  std::vector<double> series = joined ? warmup.samples_ns : std::vector<double>{};
  const std::size_t first_measured = series.size();
  series.insert(series.end(), result.samples_ns.begin(), result.samples_ns.end());

  const stats::SteadyState state =
      stats::judge_measured(series, result.samples_ns.size(), precision);
  note_shape(state, warmup);
  if (state.shape != stats::Shape::steady) {
    // The rate is that of the measured steps, with enough calls before them to outweigh noise.
    const std::size_t measured = result.samples_ns.size();
    const std::size_t enough = std::max({measured, series.size() / 8, std::size_t{32}});
    const std::size_t count = warmup.stride == 1 ? std::min(enough, series.size()) : measured;
    note_drift(state, stats::Series{series}.last(count), result);
    return;
  }

  const std::size_t left_out = joined ? 0 : warmup.samples_ns.size();
  warmup.steady_from = call_at(result, static_cast<std::int64_t>(left_out + state.from));
  if (state.from > first_measured) {
    const stats::Series steady = stats::Series{series}.subspan(state.from);
    warmup.swing = std::max(std::abs(result.stats.mean_ns / stats::mean(steady) - 1),
                            std::abs(result.stats.median_ns / stats::median(steady) - 1));
  }
  warmup.steady = !(warmup.swing > precision);
}

void cut_off_warmup(double precision, Result& result) {
  std::vector<double>& times = result.samples_ns;
  if (times.empty()) return;
  const stats::SteadyState state = stats::find_steady_state(times, precision);
  const auto cut = static_cast<std::int64_t>(state.from);
  result.warmup = {.samples_ns = {times.begin(), times.begin() + cut}, .calls = cut};
  note_shape(state, result.warmup);
  if (state.shape == stats::Shape::steady) result.warmup.steady_from = cut;
  const double first_ns = times.front();
  times.erase(times.begin(), times.begin() + cut);
  note_drift(state, times, result);
  if (stats::median(times) > 0) result.first_call = {.wall_ns = first_ns};
}

void allow_for_drift(Result& result) {
  auto& interval = result.stats.median_ci_ns;
  if (drifts(result)) interval.reset();
  if (!interval || !result.warmup.drift_ns) return;
  const double reach = std::abs(*result.warmup.drift_ns) *
                       static_cast<double>(result.stats.n * result.calls_per_sample) / 2;
  interval = {std::min(interval->low, result.stats.median_ns - reach),
              std::max(interval->high, result.stats.median_ns + reach)};
}

void explain_first_call(const Trace* trace, Result& result) {
  if (!result.first_call || result.stats.median_ns <= 0) return;
  FirstCall& first = *result.first_call;
  first.over_median = first.wall_ns / result.stats.median_ns;
  if (trace != nullptr) first.compile_ns = compile_ns_in_first_call(*trace);
  const double extra_ns = first.wall_ns - result.stats.median_ns;
  if (*first.over_median < 1.2) return;

  // Name a cause only if its excess over a typical step explains a tenth of the extra time.
  const auto add_time = [&](double ns, std::string_view what) {
    if (ns > extra_ns / 10) first.causes.push_back(fmt::format("{} {}", format_duration(ns), what));
  };
  add_time(static_cast<double>(first.compile_ns.value_or(0)), "compiling");
  if (!first.os) return;
  OsUsage later;
  for (const StepLedger& step : result.steps) later += step.os.value_or(OsUsage{});
  const auto above_typical = [&](std::int64_t OsUsage::* counter) {
    return static_cast<double>(*first.os.*counter) -
           per_step(result, static_cast<double>(later.*counter));
  };
  constexpr double dearest_fault_ns = 5000;  // under a hypervisor; 250 on bare metal
  if (const double faults = above_typical(&OsUsage::minor_faults);
      faults >= 8 && faults * dearest_fault_ns > extra_ns / 10) {
    first.causes.push_back(format_count(first.os->minor_faults) + " page faults");
  }
  if (above_typical(&OsUsage::major_faults) >= 1) {
    first.causes.push_back("page faults that read the disk: " +
                           format_count(first.os->major_faults));
  }
  if (const auto growth = static_cast<double>(first.memory_growth_bytes.value_or(0));
      growth >= 512 << 10) {
    first.causes.push_back("memory grew by " + format_bytes(growth));
  }
  if (!first.compile_ns) add_time(above_typical(&OsUsage::blocked_ns), "blocked");
  add_time(above_typical(&OsUsage::preempted_ns), "preempted");
}

}  // namespace stepbench
