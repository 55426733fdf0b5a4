#include "stepbench/ledger/figures/tracing_cost.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace stepbench {
namespace {

constexpr std::size_t steps_at_edge = 5;

// The fastest of a few steps is spoilt neither by noise nor by a periodic cost.
double fastest_of_first(stats::Series times) {
  return std::ranges::min(times.first(std::min(times.size(), steps_at_edge)));
}

double fastest_of_last(stats::Series times) {
  return std::ranges::min(times.last(std::min(times.size(), steps_at_edge)));
}

// Of the traced steps over their untraced neighbours, if that shows that the work changed.
std::optional<double> slowdown_at_edges(stats::Series measured, stats::Series traced,
                                        stats::Series after, double overall) {
  double slowdown = fastest_of_first(traced) / std::max(fastest_of_last(measured), 1.0);
  bool changed = false;
  if (!after.empty()) {
    const double after_ns = std::max(std::ranges::min(after), 1.0);
    slowdown = std::min(slowdown, fastest_of_last(traced) / after_ns);
    changed = after_ns > notable_slowdown * stats::median(measured);
  }
  changed = changed || slowdown - 1 < std::min(0.1, (overall - 1) / 3);
  return changed ? std::optional{std::clamp(slowdown, 1.0, overall)} : std::nullopt;
}

}  // namespace

void compare_passes(const Measurement& measurement, Result& result) {
  const std::vector<double>& traced = measurement.traced_samples_ns;
  TracedPass& pass = result.traced_pass.emplace(
      TracedPass{std::ssize(traced), stats::median(traced), std::ranges::max(traced)});
  const stats::Series measured = result.samples_ns;
  if (measurement.samples_are_traced || measured.empty() || stats::median(measured) <= 0) return;

  // Where half of the steps are slow ones, a median can fall on either kind.
  const double probability = result.periodic_costs.empty() ? 0.5 : 0.25;
  const double overall =
      stats::quantile(traced, probability) / std::max(stats::quantile(measured, probability), 1e-3);
  result.tracing_overhead = overall - 1;
  if (overall < 1 / notable_slowdown) {
    pass.work_ratio = overall;  // tracers never speed a step up
    result.tracing_overhead.reset();
  } else if (overall >= notable_slowdown && !(result.pace && result.pace->runs_ahead())) {
    // While the host runs ahead, the first steps return before their work is done, and prove
    // nothing.
    const auto edges = slowdown_at_edges(measured, traced, measurement.samples_after_ns, overall);
    if (!edges) return;
    pass.work_ratio = overall / *edges;
    result.tracing_overhead = *edges - 1;
  }
}

}  // namespace stepbench
