#include "stepbench/harness/finish.hpp"

#include <algorithm>
#include <exception>
#include <utility>
#include <variant>

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/conclude.hpp"
#include "stepbench/harness/peaks.hpp"
#include "stepbench/ledger/figures/figures.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/tracers/os/page_faults.hpp"

namespace stepbench {
namespace {

void make_traces_public(Measurement& measurement) {
  Settings parameters = measurement.parameters;
  make_public(parameters);  // first, so that a span that quotes a secret loses it
  if (measurement.trace) make_public(*measurement.trace);
  if (measurement.latency && measurement.latency->load && measurement.latency->load->trace)
    make_public(*measurement.latency->load->trace);
}

}  // namespace

Result finish(Measurement measurement, const Explain& explain) {
  const bool merges_arms = std::holds_alternative<Rounds>(measurement.parts) ||
                           std::holds_alternative<SuiteParts>(measurement.parts);
  measurement.peaks = {collect::measure_peak_gflops, collect::measure_peak_bytes_per_second,
                       measure_page_fault_ns};
  make_traces_public(measurement);
  const bool keep_trace = std::exchange(measurement.keep_trace, true);
  const bool predicts = measurement.predicts;
  Result result = figures_of(std::move(measurement));

  if (explain && result.complete) {
    try {
      explain(result);
    } catch (...) {
      mark_incomplete(result, std::current_exception());
    }
    for (Finding& finding : result.findings) finding.origin = "workload";
  }

  make_public(result);
  if (merges_arms) std::ranges::for_each(result.arms, draw_findings);
  predicts ? conclude(result) : draw_findings(result);
  if (!keep_trace) result.trace.reset();
  return result;
}

}  // namespace stepbench
