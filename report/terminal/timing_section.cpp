#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "stepbench/report/device_text.hpp"
#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

void median_field(Page& page, const Result& result) {
  const stats::Summary& stats = result.stats;
  std::string interval = stats.n < 6 ? "an interval needs 6 samples" : "no interval";
  const bool in_blocks = result.pace && result.pace->in_blocks();
  if (in_blocks) interval = "an interval needs 6 blocks";
  if (drifts(result)) interval = "no interval, since the step time drifts";
  if (const auto& ci = stats.median_ci_ns) {
    interval = fmt::format(
        "95% interval {} to {}, {}", format_duration(ci->low), format_duration(ci->high),
        stats.ci_scope == "run" ? "for this run only" : "across fresh processes");
  }
  const std::string pace = pace_text(result);
  page.field(
      result.latency ? "latency" : "step time",
      {"median " + format_duration(stats.median_ns) + (pace.empty() ? "" : " " + pace), interval},
      Tone::good);
  if (stats.n > 1) {
    page.field("",
               {"mean " + format_duration(stats.mean_ns), "sd " + format_duration(stats.stddev_ns),
                "min " + format_duration(stats.min_ns), "max " + format_duration(stats.max_ns)});
  }

  if (result.latency) return;  // its own section has a table of them
  std::vector<std::string> tail;
  if (stats.percentiles.empty())
    tail = {"no percentiles: batches hide the tail",
            in_blocks ? "--pacing step shows it" : "--calls-per-sample 1 shows it"};
  for (const stats::Percentile& percentile : stats.percentiles) {
    if (percentile.percent == 50) continue;
    if (!percentile.value_ns) {
      tail.push_back(fmt::format("p{:g} needs {} samples", percentile.percent,
                                 format_count(percentile.samples_needed)));
      break;
    }
    tail.push_back(
        fmt::format("p{:g} {}", percentile.percent, format_duration(*percentile.value_ns)));
  }
  page.field("", tail);
}

void samples_field(Page& page, const Result& result) {
  const stats::Summary& stats = result.stats;
  std::vector<std::string> phrases{format_count(stats.n)};
  if (!result.processes.empty())
    phrases.push_back(fmt::format("from {} processes", result.processes.size()));
  if (result.calls_per_sample > 1) {
    phrases.push_back(fmt::format("batched: each is the mean of {} calls",
                                  format_count(result.calls_per_sample)));
  }
  if (result.stop_reason == "precision") phrases.emplace_back("stopped at the requested precision");
  if (result.stop_reason == "plateau")
    phrases.emplace_back("stopped as precision no longer improved");
  if (result.stop_reason == "time_cap") phrases.emplace_back("stopped at the time cap");
  if (const std::int64_t outliers = stats.outliers.low + stats.outliers.high; outliers > 0) {
    phrases.push_back(
        fmt::format("{} outlier{}, kept", format_count(outliers), outliers == 1 ? "" : "s"));
  }
  page.field("samples", phrases);
}

void histogram_field(Page& page, const stats::Histogram& histogram) {
  if (histogram.counts.empty() || histogram.high_ns <= histogram.low_ns) return;
  const std::size_t merged = page.field_width() < 52 ? 4 : 1;
  std::vector<std::int64_t> counts((histogram.counts.size() + merged - 1) / merged);
  for (std::size_t i = 0; i < histogram.counts.size(); ++i)
    counts[i / merged] += histogram.counts[i];

  constexpr std::array blocks{"_", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::int64_t tallest = std::max<std::int64_t>(std::ranges::max(counts), 1);
  std::string bars;
  for (const std::int64_t count : counts) bars += blocks.at((count * 8 + tallest - 1) / tallest);
  std::vector<std::string> phrases{fmt::format("{} {} {}", format_duration(histogram.low_ns), bars,
                                               format_duration(histogram.high_ns))};
  if (histogram.below > 0) phrases.push_back(format_count(histogram.below) + " below");
  if (histogram.above > 0) phrases.push_back(format_count(histogram.above) + " above");
  page.field("histogram", phrases);
}

void warmup_fields(Page& page, const Result& result) {
  if (const auto& first = result.first_call; first && first->over_median) {
    page.field("first call",
               {fmt::format("{}, {}× the median{}{}", format_duration(first->wall_ns),
                            format_number(std::round(*first->over_median * 10) / 10),
                            first->causes.empty() ? "" : ": ", join(first->causes, ", "))});
  }
  const Warmup& warmup = result.warmup;
  if (warmup.calls == 0 && !warmup.steady && !result.first_call) return;
  const std::string verdict = !warmup.steady ? "no verdict on whether it is steady"
                              : warmup.steady_from
                                  ? "steady from call " + format_count(*warmup.steady_from)
                                  : "no steady state: " + warmup.shape;
  const std::string rate =
      warmup.drift_ns ? fmt::format(" by {} a call", format_duration(std::abs(*warmup.drift_ns)))
                      : "";
  page.field("warm-up",
             {fmt::format("{} call{}", format_count(warmup.calls), warmup.calls == 1 ? "" : "s"),
              verdict + rate},
             warmup.steady == false ? Tone::warning : Tone::plain);
}

// Only where there were more than the warm-up and the samples show.
void calls_field(Page& page, const Result& result) {
  const std::int64_t processes = std::max<std::int64_t>(std::ssize(result.processes), 1);
  const std::int64_t shown =
      processes * result.warmup.calls + result.stats.n * result.calls_per_sample;
  if (!result.calls || *result.calls <= shown) return;
  page.field("calls", {format_count(*result.calls) + " in all, with those of further passes"});
}

void outside_fields(Page& page, const Result& result) {
  std::vector<std::string> apart;
  apart.reserve(result.set_apart.size());
  for (const StepApart& step : result.set_apart) {
    apart.push_back(fmt::format("step {}: {}{}", step.index, format_duration(step.wall_ns),
                                step.op.empty() ? "" : ", in " + step.op));
  }
  page.field("set apart", apart, Tone::warning);
  const auto& between = result.between_steps;
  if (!between || between->share < 0.01) return;
  page.field("between",
             {format_duration(between->per_step_ns()) + " a step lies between the steps",
              format_percent(between->share) + " of the loop's time"},
             between->share >= 0.1 ? Tone::warning : Tone::plain);
}

}  // namespace

void timing_section(Page& page, const Result& result) {
  if (result.stats.n == 0 && !result.traced_pass) return;
  page.gap();
  if (result.stats.n == 0) {
    page.field("step time", {"none: no untraced step was timed"}, Tone::warning);
    outside_fields(page, result);
    return;
  }
  median_field(page, result);
  if (const auto& rate = result.throughput) {
    page.field("throughput", {fmt::format("{} {}/s", format_number(rate->per_second), rate->unit)});
  }
  for (const PeriodicCost& cost : result.periodic_costs) page.field("periodic", {describe(cost)});
  outside_fields(page, result);
}

void samples_section(Page& page, const Result& result) {
  if (result.stats.n == 0) return;
  page.gap();
  samples_field(page, result);
  histogram_field(page, result.stats.histogram);
  warmup_fields(page, result);
  calls_field(page, result);
  std::vector<std::string> metrics;
  for (const auto& [name, value] : result.metrics)
    metrics.push_back(name + " " + format_number(value));
  page.field("metrics", metrics);
}

}  // namespace stepbench::terminal
