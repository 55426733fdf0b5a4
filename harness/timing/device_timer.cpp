#include "stepbench/harness/timing/device_timer.hpp"

#include <algorithm>
#include <vector>

#include "stepbench/harness/job.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/tracers/cupti/detach.hpp"
#include "stepbench/tracers/cupti/driver_api.hpp"

namespace stepbench {

bool DeviceTimer::applies(StepTimer& timer, const Workload& workload, const RunOptions& options) {
  return timer.gpu().in_use() && workload.may_use_gpu() && options.gpu.wait && options.trace &&
         options.gpu.trace;
}

DeviceTimer::DeviceTimer(StepTimer& timer, Workload& workload, const RunOptions& options,
                         double step_ns)
    : timer_{timer}, workload_{workload}, options_{options}, step_ns_{step_ns} {
  timer.gpu().follow(&workload);
  time_.no_events = obstacle();
}

std::string DeviceTimer::obstacle() const {
  constexpr double longest_step_ns = 50e6;
  GpuWatch& gpu = timer_.gpu();
  if (current_job()) return "holding a stream back would hold up the other ranks";
  if (step_ns_ > longest_step_ns) return "the step is too long to hold back";
  if (gpu.streams().work().on_other_device) return "the framework keeps its streams to itself";
  if (gpu.contexts().api().wait_for_value == nullptr)
    return "this driver cannot hold a stream back";
  return {};
}

// One call shows which streams to hold. CUPTI knows better than the step's own names.
void DeviceTimer::set_up_gate() {
  StepStreams& streams = timer_.gpu().streams();
  auto listener = cuda::LaunchListener::get(options_.gpu.cupti);
  cuda::Launches launches;
  if (listener) {
    timer_.reset(workload_);
    streams.take_launches();
    timer_.supervise(1, [&] {
      workload_.queue_step();
      launches = streams.take_launches();
      workload_.wait();
      launches.incomplete |= !streams.take_launches().streams.empty();
      timer_.gpu().wait();
    });
    listener.reset();
    cuda::detach_cupti(timer_.gpu().contexts(), options_.gpu.cupti);
  }
  if (launches.streams.empty() && streams.known()) launches.streams = streams.latest();
  if (launches.incomplete || launches.streams.empty()) {
    time_.no_events = "the step's streams are not known; name them with use_stream";
    return;
  }
  gate_.emplace(timer_.gpu().contexts(), std::move(launches.streams));
  std::vector<double> empty_ns;
  for (int i = 0; i < 9; ++i) {
    gate_->close(std::chrono::seconds{1});
    if (const auto ns = gate_->open_and_time()) empty_ns.push_back(*ns);
  }
  if (!empty_ns.empty()) time_.empty_ns = stats::median(empty_ns);
}

std::optional<double> DeviceTimer::held_call() {
  const std::chrono::nanoseconds patience{static_cast<Ns>(4 * step_ns_ + 20e6)};
  timer_.reset(workload_);
  timer_.prepare(false);
  std::optional<double> ns;
  timer_.supervise(1, [&] {
    gate_->close(patience);
    try {
      workload_.queue_step();
    } catch (...) {
      gate_->open();
      throw;
    }
    ns = gate_->open_and_time();
    workload_.wait();
    timer_.gpu().wait();
  });
  take_step_notes();
  return ns;
}

double DeviceTimer::sample() {
  constexpr int tries = 2;  // the scheduler can use up the gate's patience too
  timer_.gpu().follow(&workload_);
  if (!gate_ && time_.no_events.empty()) set_up_gate();
  if (!time_.no_events.empty()) return 0;
  GpuGauges& gauges = timer_.gpu().gauges();
  for (int i = 0; i < tries; ++i) {
    const bool throttled_before = gauges.throttled();
    const std::optional<double> held_ns = held_call();
    if (!held_ns) continue;
    const double ns = std::max(*held_ns, 1.0);
    const bool throttled = throttled_before || gauges.throttled();
    (throttled ? time_.throttled_ns : time_.samples_ns).push_back(ns);
    time_.source = "events";
    return throttled ? -ns : ns;
  }
  gate_.reset();
  time_ = {.no_events = "the step waits for the GPU itself, or launches more than the queue holds"};
  return 0;
}

void add_device_time(StepTimer& timer, Workload& workload, const RunOptions& options,
                     Facts& facts) {
  constexpr std::int64_t most_samples = 200;
  constexpr Ns longest_ns = 500'000'000;
  if (!DeviceTimer::applies(timer, workload, options) || facts.samples_ns.empty()) return;
  DeviceTimer device{timer, workload, options, stats::median(facts.samples_ns)};
  const std::int64_t wanted = std::min(most_samples, longest_further_pass(options));
  const Ns give_up = timer.now() + longest_ns;
  try {
    for (std::int64_t count = 0; count < wanted && !interrupted(); ++count) {
      if (device.sample() == 0 || (count >= 10 && timer.now() >= give_up)) break;
    }
  } catch (const OutOfData&) {  // NOLINT(bugprone-empty-catch): the traced pass will say so
  } catch (...) {
    mark_incomplete(facts, std::current_exception());
  }
  facts.device_time = device.time();
}

}  // namespace stepbench
