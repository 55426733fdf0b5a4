#pragma once

#include <memory>

#include "stepbench/harness/compare/arms.hpp"
#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench {

class StepTimer;

/// Workloads in this process. Of `options`, the tracing, the cold cache and the clock apply.
class LocalArms final : public Arms {
 public:
  /// Sets the workloads up in an order drawn from `seed`, since what is allocated first can be the
  /// faster for it.
  LocalArms(std::vector<Workload*> workloads, RunOptions options, std::uint64_t seed);
  ~LocalArms() override;

  std::size_t size() const override { return workloads_.size(); }
  bool bursty() const override;
  std::vector<double> run(std::size_t arm, const Block& block) override;
  void finish(std::vector<Result>& results, bool explain) override;

 private:
  std::vector<Workload*> workloads_;
  RunOptions options_;
  Machine machine_;
  std::vector<std::size_t> arm_of_step_;
  std::unique_ptr<StepTimer> timer_;
};

}  // namespace stepbench
