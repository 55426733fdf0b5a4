#include "stepbench/harness/finish.hpp"

#include <algorithm>
#include <exception>
#include <utility>
#include <variant>

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/peaks.hpp"
#include "stepbench/ledger/figures/figures.hpp"

namespace stepbench {

Result finish(Measurement measurement, const Explain& explain) {
  const bool merges_arms = std::holds_alternative<Rounds>(measurement.parts);
  measurement.peaks = {collect::measure_peak_gflops, collect::measure_peak_bytes_per_second};
  Result result = figures_of(std::move(measurement));

  if (explain && result.complete) {
    try {
      explain(result);
    } catch (...) {
      mark_incomplete(result, std::current_exception());
    }
    for (Finding& finding : result.findings) finding.origin = "workload";
  }

  if (merges_arms) std::ranges::for_each(result.arms, draw_findings);
  draw_findings(result);
  return result;
}

}  // namespace stepbench
