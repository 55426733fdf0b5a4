#include "stepbench/harness/compare/local_arms.hpp"

#include <algorithm>
#include <random>

#include "stepbench/harness/compare/layout_bias.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/harness/timing/device_timer.hpp"
#include "stepbench/harness/timing/traced_pass.hpp"
#include "stepbench/ledger/figures/periods.hpp"

namespace stepbench {

struct LocalArms::Timing {
  Timing(StepTimer& timer, Workload& workload, const RunOptions& options)
      : pacer{timer, workload, options} {}

  Pacer pacer;
  std::optional<DeviceTimer> device;
  double step_ns = 0;  // of its latest turn
};

LocalArms::LocalArms(std::vector<Workload*> workloads, RunOptions options, std::uint64_t seed,
                     std::vector<Settings> parameters)
    : workloads_{std::move(workloads)},
      options_{std::move(options)},
      parameters_{std::move(parameters)},
      items_(workloads_.size()),
      other_threads_{workloads_.size()} {
  parameters_.resize(workloads_.size());
  std::vector<Workload*> order = workloads_;
  std::ranges::shuffle(order, std::mt19937_64{seed});
  for (Workload* workload : order) {
    set_up(*workload, options_);
    workload->pause();
  }
  timer_ = std::make_unique<StepTimer>(options_);
  for (Workload* workload : workloads_)
    timings_.push_back(std::make_unique<Timing>(*timer_, *workload, options_));
}

LocalArms::~LocalArms() = default;

bool LocalArms::bursty() const {
  return std::ranges::any_of(workloads_,
                             [](const Workload* workload) { return workload->traits().bursty; });
}

Workload& LocalArms::resume(std::size_t arm) {
  other_threads_.make_way_for(arm);
  workloads_.at(arm)->resume();
  return *workloads_[arm];
}

double LocalArms::time_on_device(std::size_t arm) {
  Workload& workload = resume(arm);
  Timing& timing = *timings_[arm];
  if (!timing.device) timing.device.emplace(*timer_, workload, options_, timing.step_ns);
  const double ns = timing.device->sample();
  workload.pause();
  return ns;
}

std::vector<double> LocalArms::run(std::size_t arm, const Block& block) {
  if (block.on_device) return {time_on_device(arm)};
  std::vector<double> samples;
  samples.reserve(block.lead_in + block.samples);
  const auto keep = [&](Pacer::Samples arrived) {
    for (const Sample& sample : arrived) {
      if (std::ssize(samples) >= block.lead_in)
        items_[arm].add(sample.items, block.calls_per_sample);
      samples.push_back(sample.ns);
    }
  };
  Workload& workload = resume(arm);
  Pacer& pacer = timings_[arm]->pacer;
  timer_->gpu().follow(&workload);
  // Calls that are skipped teach it nothing.
  for (std::int64_t left = block.skip; left > 0; --left) {
    if (!timer_->gpu().streams().learning()) {
      timer_->skip(workload, left);
      break;
    }
    pacer.time(Phase::warmup, 0, false);
    pacer.finish();
  }
  if (block.traced || block.lead_in > 0 || !timer_->gpu().streams().learning())
    pacer.stop_learning();
  for (std::int64_t i = 0; i < block.lead_in + block.samples; ++i) {
    const bool counts = i >= block.lead_in;
    const bool traced = counts && block.traced && !pacer.runs_ahead();
    keep(pacer.time(counts ? Phase::measured : Phase::warmup, std::ssize(arm_of_step_), traced,
                    block.calls_per_sample));
    if (traced) arm_of_step_.push_back(arm);
  }
  keep(pacer.finish());
  timings_[arm]->step_ns = samples.back();
  workload.pause();
  return samples;
}

Probe LocalArms::probe(std::size_t arm) {
  Workload& workload = resume(arm);
  Probe probe{timer_->probe(workload)};
  probe.resets = workload.resets();
  probe.runs_ahead = timings_[arm]->pacer.pace().value_or(Pace{}).runs_ahead();
  probe.times_device = DeviceTimer::applies(*timer_, workload, options_);
  workload.pause();
  return probe;
}

std::vector<double> LocalArms::layout_biases(stats::Series step_ns) {
  std::vector<double> biases(size());
  const auto first = workloads_.front()->buffers();
  std::optional<double> of_first;
  std::optional<CacheEvictor> evictor;
  for (std::size_t arm = 1; arm < size(); ++arm) {
    if (const auto own = workloads_[arm]->buffers(); first && own) {
      biases[arm] = bias_from_buffers(*first, step_ns[0], *own, step_ns[arm]);
      continue;
    }
    if (!of_first) of_first = bias_of_unknown_memory(0, step_ns[0], evictor);
    biases[arm] = std::max(*of_first, bias_of_unknown_memory(arm, step_ns[arm], evictor));
  }
  return biases;
}

double LocalArms::bias_of_unknown_memory(std::size_t arm, double step_ns,
                                         std::optional<CacheEvictor>& evictor) {
  // A long step refills the caches early on, so a cold call would show nothing.
  if (step_ns > 5e6 || starts_cold(options_) || current_job() || timings_[arm]->pacer.pace())
    return usual_layout_bias;
  if (!evictor) evictor.emplace(describe_machine().last_level_cache_bytes);
  Workload& workload = resume(arm);
  const double bias = bias_from_cold_calls(
      [&] { return timer_->time(workload, Phase::warmup, 0, false); }, [&] { evictor->evict(); });
  workload.pause();
  return bias;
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
    measurement.order = SampleOrder::in_turns;
    measurement.counted_items = items_[arm];
    if (auto& device = timings_[arm]->device) measurement.device_time = device->time();
    RunOptions options = options_;
    if (current_job() && !options.traced_iters) {
      // Ranks that stopped by their own clocks would leave a collective waiting.
      const auto period = static_cast<std::int64_t>(
          stats::common_period(as_recurrences(measurement.periodic_costs)));
      options.traced_iters = std::max<std::int64_t>(20 / period, 1) * period;
    }
    if (traced_pass) resume(arm);
    complete_trace(timings_[arm]->pacer, options, traced_pass, measurement, trace_of(arm, all));
    if (traced_pass && !measurement.exception) workload.pause();
  }
  timings_.clear();
  timer_.reset();

  Machine machine = describe_machine();
  machine.optimized &= options_.optimized;
  std::vector<Result> results;
  for (std::size_t arm = 0; arm < size(); ++arm) {
    Workload& workload = *workloads_[arm];
    Measurement& measurement = measurements[arm];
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
