#include "stepbench/result/facts.hpp"

#include "stepbench/support/errors.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

bool is_timeout(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Timeout&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace

void mark_incomplete(Outcome& outcome, const std::exception_ptr& error) {
  if (!outcome.complete) return;
  if (error) {
    outcome = {false, is_timeout(error) ? "timeout" : "error", message_of(error), error};
    return;
  }
  const int signal = interrupt_signal();
  const bool by_user = signal == 0 || signal == SIGINT;
  outcome = {false, "interrupted", by_user ? "" : "it was stopped by " + signal_name(signal)};
}

void inherit_incompleteness(const Outcome& part, Outcome& whole) {
  if (!part.complete && whole.complete) whole = part;
}

stats::Summary summary_of(const Facts& facts) {
  if (!facts.pace || !facts.pace->in_blocks())
    return stats::summarize(facts.samples_ns, facts.calls_per_sample);
  constexpr std::int64_t batched = 2;
  stats::Summary summary = stats::summarize(facts.samples_ns, batched);
  const auto block = static_cast<std::size_t>(facts.pace->block);
  std::vector<double> blocks;
  for (stats::Series rest = facts.samples_ns; block > 0 && rest.size() >= block;
       rest = rest.subspan(block)) {
    blocks.push_back(stats::median(rest.first(block)));
  }
  summary.median_ci_ns = stats::summarize(blocks).median_ci_ns;
  if (summary.median_ci_ns) {
    summary.median_ci_ns = {std::min(summary.median_ci_ns->low, summary.median_ns),
                            std::max(summary.median_ci_ns->high, summary.median_ns)};
  }
  return summary;
}

std::string pacing_of(const Facts& facts) {
  if (facts.pace) return facts.pace->pacing;
  return facts.gpu && facts.gpu->waited ? "step" : "";
}

void add_inputs(const Facts& part, Facts& whole) {
  whole.inputs.insert(whole.inputs.end(), part.inputs.begin(), part.inputs.end());
}

}  // namespace stepbench
