#include <fmt/format.h>

#include "stepbench/findings/rules.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> overloaded(const Result& result) {
  if (!result.latency || !result.latency->overloaded) return std::nullopt;
  const Latency& latency = *result.latency;
  return Finding{
      "overloaded",
      fmt::format(
          "{} queries a second arrive, and {} are served. The queue grows for as long as the "
          "run lasts, so these latencies have no limit.",
          format_number(*latency.rate), format_number(latency.queries_per_second)),
      "Lower --rate, or raise --concurrency if there are CPUs to spare. With --slo and no "
      "rate, the highest safe one is found.",
      result.stats.max_ns};
}

std::optional<Finding> slo_missed(const Result& result) {
  if (!result.latency || !result.latency->slo || result.latency->slo->met || !result.complete)
    return std::nullopt;
  const Latency& latency = *result.latency;
  const Slo& slo = *latency.slo;
  const double service_ns = latency.service ? latency.service->median_ns : result.stats.median_ns;
  std::string message =
      fmt::format("p{:g} is not within {}", slo.percent, format_duration(slo.limit_ns));
  if (!latency.trials.empty())
    message += fmt::format(" at any rate tried, down to {} a second", format_number(*latency.rate));
  if (slo.measured_ns) message += ": it is " + format_duration(*slo.measured_ns);
  return Finding{"slo_missed", message + ".",
                 service_ns > slo.limit_ns
                     ? fmt::format("One query alone takes {}: use a smaller batch or model.",
                                   format_duration(service_ns))
                 : latency.rate && latency.trials.empty()
                     ? "Leave --rate out, to find the highest rate that meets it."
                     : "See what makes the tail slow, or relax the SLO.",
                 slo.measured_ns.value_or(result.stats.max_ns)};
}

std::optional<Finding> slow_tail(const Result& result) {
  if (!result.latency || !result.latency->tail || result.latency->overloaded) return std::nullopt;
  const Tail& tail = *result.latency->tail;
  if (tail.slow_ns < 2 * tail.typical_ns || tail.causes.empty()) return std::nullopt;
  const TailCause& cause = tail.causes.front();
  std::string remedy = "Find the slow queries in the timeline, and see what differs in that code.";
  if (cause.kind == "queueing")
    remedy = "Lower the rate or add workers, and look for a slow query ahead of them.";
  if (cause.kind == "preemption" || cause.kind == "lateness")
    remedy = "Give the process CPUs of its own.";
  for (const TailCause& other : tail.causes) {
    if (other.kind == "page_faults")
      remedy = "They take page faults: reuse buffers, or allocate them at start-up.";
  }
  return Finding{
      "slow_tail",
      fmt::format(
          "The slowest 1% of queries take {}, against a typical {}. What differs most is {}.",
          format_duration(tail.slow_ns), format_duration(tail.typical_ns),
          cause.kind == "op" ? "the op '" + cause.name + "'" : cause.name),
      remedy, tail.slow_ns - tail.typical_ns};
}

}  // namespace stepbench::rules
