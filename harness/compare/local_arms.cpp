#include "stepbench/harness/compare/local_arms.hpp"

#include <algorithm>
#include <random>

#include "stepbench/harness/machine.hpp"
#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/ledger/account.hpp"

namespace stepbench {

LocalArms::LocalArms(std::vector<Workload*> workloads, RunOptions options, std::uint64_t seed)
    : workloads_{std::move(workloads)}, options_{std::move(options)}, machine_{describe_machine()} {
  machine_.optimized &= options_.optimized;
  std::vector<Workload*> order = workloads_;
  std::ranges::shuffle(order, std::mt19937_64{seed});
  for (Workload* workload : order) {
    workload->set_up();
    workload->pause();
  }
  timer_ = std::make_unique<StepTimer>(options_, machine_);
}

LocalArms::~LocalArms() = default;

bool LocalArms::bursty() const {
  return std::ranges::any_of(workloads_,
                             [](const Workload* workload) { return workload->traits().bursty; });
}

std::vector<double> LocalArms::run(std::size_t arm, const Block& block) {
  Workload& workload = *workloads_.at(arm);
  std::vector<double> samples(block.samples);
  workload.resume();
  timer_->skip(workload, block.lead_in);
  for (double& sample : samples) {
    sample = timer_->time(workload, Phase::measured, std::ssize(arm_of_step_), block.traced,
                          block.calls_per_sample);
    if (block.traced) arm_of_step_.push_back(arm);
  }
  workload.pause();
  return samples;
}

void LocalArms::finish(std::vector<Result>& results, bool explain) {
  const Trace trace = timer_->take_trace();
  const std::optional<GpuReport> gpu = timer_->gpu().report(trace);
  timer_.reset();  // `explain` may make runs of its own
  for (std::size_t arm = 0; arm < size(); ++arm) {
    Result& result = results.at(arm);
    std::vector<Step> steps;
    for (Step step : trace.steps) {
      if (arm_of_step_.at(step.index) != arm) continue;
      step.index = std::ssize(steps);
      steps.push_back(step);
    }
    account(TraceIndex{trace}, steps, result);
    result.machine = machine_;
    if (workloads_[arm]->may_use_gpu()) result.gpu = gpu;
    describe(*workloads_[arm], result);
    if (!explain || !result.complete) continue;
    result.metrics = workloads_[arm]->metrics();
    workloads_[arm]->explain(result);
  }
}

}  // namespace stepbench
