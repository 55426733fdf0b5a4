#include "stepbench/report/comparison_text.hpp"

#include <fmt/format.h>

#include <cmath>

#include "stepbench/support/units.hpp"

namespace stepbench {

namespace {

std::string speed_text(const Comparison& comparison) {
  const double ratio = comparison.ratio;
  if (std::isnan(comparison.mean_ratio) && !comparison.obstacle.empty())
    return not_comparable(comparison) ? "not comparable" : "failed";
  if (comparison.verdict == "slower") {
    return ratio < 1.25 ? "slower by " + format_percent(ratio - 1)
                        : fmt::format("slower, {:.2f}× the time", ratio);
  }
  if (comparison.verdict == "faster") {
    return ratio > 0.8 ? "faster by " + format_percent(1 - ratio)
                       : fmt::format("faster, {:.2f}× as fast", 1 / ratio);
  }
  return comparison.verdict == "same" ? "same, within 1%" : comparison.verdict;
}

}  // namespace

std::string verdict_text(const Comparison& comparison) {
  if (comparison.outputs == "nan") return "no verdict, since one output is NaN";
  return speed_text(comparison) +
         (comparison.outputs == "differ" ? ", but the outputs differ" : "");
}

std::string interval_text(const Comparison& comparison) {
  if (!comparison.obstacle.empty()) return comparison.obstacle;
  if (!comparison.ratio_ci) return "too few values for an interval";
  return fmt::format("{:.4g}% interval {:.3f} to {:.3f}", comparison.confidence * 100,
                     comparison.ratio_ci->low, comparison.ratio_ci->high);
}

std::string check_text(const Result& result, const BenchmarkCheck& check) {
  using enum BenchmarkCheck::Status;
  if (check.status == failed) return check.failure;
  if (check.status == added) return "a new benchmark";
  if (check.status == removed) return "a removed benchmark";
  if (check.comparison == nullptr) return {};
  const Comparison& comparison = *check.comparison;
  std::string text =
      fmt::format("{}: {} ({})", check.name, verdict_text(comparison), interval_text(comparison));
  if (check.status != slower) return text + (check.status == undecided ? "; undecided" : "");
  text += fmt::format("; the limit is {:g}%.", 100 * result.gate.value().limit);
  for (const auto& [kind, changes] : {std::pair{"layer", &comparison.layers},
                                      {"line", &comparison.lines},
                                      {"input stage", &comparison.stages}}) {
    if (changes->empty() || changes->front().after_ns <= changes->front().before_ns) continue;
    const auto& [name, before_ns, after_ns] = changes->front();
    text += fmt::format(" The {} that grew most is {}, from {} to {}.", kind, name,
                        format_duration(before_ns), format_duration(after_ns));
  }
  return text;
}

std::string design_text(const Comparison& comparison) {
  const std::string values =
      comparison.statistic + (comparison.statistic.starts_with('p') ? " times" : "s");
  if (comparison.design == "saved") return values + " of runs that were measured separately";
  std::string text = fmt::format("{} of shuffled paired blocks, in {}", values,
                                 comparison.processes == 1
                                     ? "one process"
                                     : fmt::format("{} fresh processes", comparison.processes));
  if (comparison.longest_run)
    text += fmt::format(", over at most {} calls in a row", format_count(*comparison.longest_run));
  return text + (comparison.outputs == "equal" ? "; the outputs agree" : "");
}

std::string ratio_text(double ratio) {
  return std::isnan(ratio) ? "-" : fmt::format("{:.3f}", ratio);
}

std::string signed_duration(double ns) { return (ns > 0 ? "+" : "") + format_duration(ns); }

}  // namespace stepbench
