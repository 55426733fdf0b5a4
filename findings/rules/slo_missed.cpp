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

}  // namespace stepbench::rules
