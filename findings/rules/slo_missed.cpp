#include <fmt/format.h>

#include <optional>
#include <string>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> slo_missed(const Result& result) {
  if (!result.latency || !result.latency->slo || result.latency->slo->met || !result.complete)
    return std::nullopt;
  const Latency& latency = *result.latency;
  const Slo& slo = *latency.slo;
  const std::int64_t needed = stats::samples_needed(slo.percent);
  if (!latency.rate && result.stats.n < needed) {
    return Finding{"slo_missed",
                   fmt::format("p{:g} needs {} queries, and the run had time for {}.", slo.percent,
                               format_count(needed), format_count(result.stats.n)),
                   "Give a longer --duration, or none.", result.stats.max_ns};
  }
  const double service_ns = latency.service ? latency.service->median_ns : result.stats.median_ns;
  std::string message =
      fmt::format("p{:g} is not within {}", slo.percent, format_duration(slo.limit_ns));
  if (!latency.trials.empty())
    message += fmt::format(
        " at any rate {}, down to {} a second",
        latency.trials.back().confirmation ? "that was run again to confirm it" : "tried",
        format_number(*latency.rate));
  if (slo.measured_ns) message += ": it is " + format_duration(*slo.measured_ns);
  if (latency.unserved > 0)
    message += fmt::format(", and {} queries were never served", format_count(latency.unserved));
  return Finding{"slo_missed", message + ".",
                 service_ns > slo.limit_ns
                     ? fmt::format("One query alone takes {}: use a smaller batch or model.",
                                   format_duration(service_ns))
                 : latency.rate && latency.trials.empty()
                     ? "Leave --rate out, to find the highest rate that meets it."
                     : "See what makes the tail slow, or relax the SLO.",
                 slo.measured_ns.value_or(result.stats.max_ns)};
}

}  // namespace stepbench::rules
