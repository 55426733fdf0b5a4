#pragma once

#include <vector>

#include "stepbench/harness/compare/arms.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench {

/// The arms of one rank in a job, made to give the same answers on every rank. A sample is the
/// slowest rank's, as a step of the job is, and so is the clock.
class JobArms final : public Arms {
 public:
  /// `messenger` can reach the other ranks; see `Workload::largest_across_ranks`. Both must outlive
  /// this.
  JobArms(Arms& own, Workload& messenger);

  std::size_t size() const override { return own_.size(); }
  bool bursty() const override { return bursty_; }
  Ns now() const override { return elapsed_ns_; }
  bool stopped() const override { return stopped_; }
  std::vector<double> run(std::size_t arm, const Block& block) override;
  Probe probe(std::size_t arm) override;
  std::vector<double> layout_biases(stats::Series step_ns) override;
  std::vector<Result> finish(std::vector<Measurement> measurements, bool explain) override;

 private:
  std::vector<double> agree_on(std::vector<double> values);

  Arms& own_;
  Workload& messenger_;
  Ns start_ns_ = own_.now();
  Ns elapsed_ns_ = 0;
  bool stopped_ = false;
  bool bursty_ = false;
};

}  // namespace stepbench
