#include "stepbench/harness/compare/local_arms.hpp"

#include <algorithm>
#include <random>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/harness/timing/traced_pass.hpp"

namespace stepbench {

LocalArms::LocalArms(std::vector<Workload*> workloads, RunOptions options, std::uint64_t seed,
                     std::vector<Settings> parameters)
    : workloads_{std::move(workloads)},
      options_{std::move(options)},
      parameters_{std::move(parameters)} {
  parameters_.resize(workloads_.size());
  std::vector<Workload*> order = workloads_;
  std::ranges::shuffle(order, std::mt19937_64{seed});
  for (Workload* workload : order) {
    workload->set_up();
    workload->pause();
  }
  timer_ = std::make_unique<StepTimer>(options_);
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

// The arm's steps, numbered from 0, and the events that overlap them.
Trace LocalArms::trace_of(std::size_t arm, const Trace& all) const {
  Trace own = all;
  std::erase_if(own.steps, [&](const Step& step) { return arm_of_step_.at(step.index) != arm; });
  for (Step& step : own.steps) step.index = &step - own.steps.data();
  std::erase_if(own.events, [&](const Event& event) {
    const auto next = std::ranges::lower_bound(own.steps, event.start_ns, {}, &Step::end_ns);
    return next == own.steps.end() || next->start_ns > event.end_ns;
  });
  return own;
}

std::vector<Result> LocalArms::finish(std::vector<Measurement> measurements, bool explain) {
  const Trace all = timer_->take_trace();
  // One arm after the other, since a framework's profiler records the whole process.
  for (std::size_t arm = 0; arm < size(); ++arm) {
    Workload& workload = *workloads_[arm];
    Measurement& measurement = measurements.at(arm);
    const bool traced_pass =
        explain && options_.trace && measurement.complete && !measurement.samples_ns.empty();
    if (traced_pass) workload.resume();
    complete_trace(*timer_, workload, options_, traced_pass, measurement, trace_of(arm, all));
    if (traced_pass && !measurement.exception) workload.pause();
  }
  timer_.reset();

  Machine machine = describe_machine();
  machine.optimized &= options_.optimized;
  std::vector<Result> results;
  for (std::size_t arm = 0; arm < size(); ++arm) {
    Workload& workload = *workloads_[arm];
    Measurement& measurement = measurements[arm];
    measurement.order = SampleOrder::in_turns;
    measurement.keep_trace = false;
    measurement.machine = machine;
    measurement.parameters = parameters_[arm];
    describe(workload, explain && measurement.complete, measurement);
    results.push_back(stepbench::finish(std::move(measurement), [&](Result& result) {
      if (explain) workload.explain(result);
    }));
  }
  return results;
}

}  // namespace stepbench
