#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> token_slo_missed(const Result& result) {
  if (!result.latency || !result.complete) return std::nullopt;
  const std::vector<Slo>& slos = result.latency->token_slos;
  const auto slo = std::ranges::find(slos, false, &Slo::met);
  if (slo == slos.end()) return std::nullopt;
  const std::string cause =
      !slo->measured_ns                   ? "there were too few values, or queries went unserved"
      : *slo->measured_ns > slo->limit_ns ? "it is " + format_duration(*slo->measured_ns)
                                          : "the workers could not keep up with the rate";
  return Finding{
      "token_slo_missed",
      fmt::format("p{:g} of {} is not within {}: {}.", slo->percent, slo->metric,
                  format_duration(slo->limit_ns), cause),
      !slo->measured_ns ? "Give a longer --duration or a lower --rate."
      : slo->metric == "ttft"
          ? "That time is the queue and the prefill: lower the rate, or shorten the prompt."
          : "Make the decode phase cheaper, or run fewer queries at once.",
      slo->measured_ns.value_or(result.stats.max_ns)};
}

}  // namespace stepbench::rules
