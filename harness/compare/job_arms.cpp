#include "stepbench/harness/compare/job_arms.hpp"

#include <utility>

namespace stepbench {

JobArms::JobArms(Arms& own, Workload& messenger) : own_{own}, messenger_{messenger} {
  bursty_ = agree_on({own.bursty() ? 1.0 : 0.0}).front() > 0;
}

std::vector<double> JobArms::agree_on(std::vector<double> values) {
  values.push_back(static_cast<double>(own_.now() - start_ns_));
  values.push_back(own_.stopped() ? 1 : 0);
  if (!messenger_.largest_across_ranks(values))
    throw Error("the other ranks can no longer be reached");
  stopped_ = values.back() > 0;
  values.pop_back();
  elapsed_ns_ = static_cast<Ns>(values.back());
  values.pop_back();
  return values;
}

std::vector<double> JobArms::run(std::size_t arm, const Block& block) {
  return agree_on(own_.run(arm, block));
}

Probe JobArms::probe(std::size_t arm) {
  Probe probe = own_.probe(arm);
  for (bool* fact : {&probe.resets, &probe.runs_ahead})
    *fact = agree_on({*fact ? 1.0 : 0.0})[0] > 0;
  probe.times_device = false;
  return probe;
}

std::vector<double> JobArms::layout_biases(stats::Series step_ns) {
  return agree_on(own_.layout_biases(step_ns));
}

std::vector<Result> JobArms::finish(std::vector<Measurement> measurements, bool explain) {
  return own_.finish(std::move(measurements), explain);
}

}  // namespace stepbench
