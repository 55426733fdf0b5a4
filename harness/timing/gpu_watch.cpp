#include "stepbench/harness/timing/gpu_watch.hpp"

#include <algorithm>

#include "stepbench/harness/job.hpp"
#include "stepbench/tracers/cupti/launch_cost.hpp"

namespace stepbench {
namespace {

// A tracer that does nothing. A rank on which CUPTI cannot start still has to run the traced pass,
// or the other ranks would wait for it.
class KeepInStep final : public Tracer {
 public:
  void start() override {}
  void stop(Trace& /*trace*/) override {}
};

}  // namespace

cuda::CuptiOptions cupti_options(const RunOptions& options) {
  return {options.trace_cap_bytes / 2, options.gpu.cupti, options.gpu.save_cupti};
}

void note_outcome(const cuda::CuptiTracer& tracer, GpuReport& report) {
  const cuda::Obstacle obstacle = tracer.obstacle().value_or(cuda::Obstacle{});
  report.traced_by = tracer.obstacle() ? "" : tracer.library().string();
  report.not_traced = obstacle.cause;
  report.fix = obstacle.fix;
}

GpuWatch::GpuWatch(const RunOptions& options) : options_{options} { follow(nullptr); }

void GpuWatch::follow(const Workload* workload) {
  if (workload == followed_ && streams_ != nullptr) return;
  followed_ = workload;
  streams_ = &all_streams_.try_emplace(workload, contexts_, options_).first->second;
  take_named_streams();  // those are another workload's
}

bool GpuWatch::wait_for_new_devices() {
  if (!contexts_.discover() || !options_.gpu.wait) return false;
  contexts_.synchronize();
  return true;
}

void GpuWatch::learn(Workload& workload, Ns step_ns) {
  if (!streams_->learning()) return;
  streams_->learn(workload.queued_work(), step_ns);
  if (in_use()) gauges_.prepare();
}

void GpuWatch::flush_l2() {
  if (options_.gpu.cold_l2 && in_use()) flusher_.flush();
}

void GpuWatch::stop_listening() {
  for (auto& [workload, streams] : all_streams_) streams.stop_listening();
}

void GpuWatch::add_tracer(std::vector<std::shared_ptr<Tracer>>& tracers) {
  stop_listening();
  tracer_.reset();
  obstacle_.reset();
  other_tracer_ = std::ranges::any_of(tracers, &Tracer::traces_gpu);
  if (contexts_.devices().empty() || other_tracer_ || !options_.gpu.trace ||
      !options_.gpu.cupti_pass)
    return;
  cuda::CuptiOptions chosen = cupti_options(options_);
  // Without waits, another thread may be capturing a graph, which our launches would break.
  if (options_.gpu.wait) chosen.launch_cost = cuda::measure_launch_cost(contexts_, chosen.library);
  auto tracer = std::make_shared<cuda::CuptiTracer>(std::move(chosen));
  try {
    tracer->start();  // here, so that no pass is added for a tracer that cannot run
  } catch (const cuda::Unavailable& error) {
    obstacle_ = error.obstacle();
    if (current_job()) tracers.push_back(std::make_shared<KeepInStep>());
    return;
  }
  tracer_ = tracer;
  tracers.insert(tracers.begin(), std::move(tracer));
}

std::optional<GpuReport> GpuWatch::report(Trace& trace) {
  if (contexts_.devices().empty()) return std::nullopt;
  GpuReport report = gauges_.report();
  report.waited = options_.gpu.wait;
  report.cold_l2 = options_.gpu.cold_l2;
  streams_->describe(report);
  const bool seen = trace.observed[Category::device_ops] ||
                    std::ranges::count(trace.tracks, TrackRole::device, &Track::role) > 0;
  if (tracer_ && (seen || tracer_->obstacle())) {
    note_outcome(*tracer_, report);
  } else if (seen) {
    report.traced_by = "the workload's profiler";
  } else if (obstacle_) {
    report.not_traced = obstacle_->cause;
    report.fix = obstacle_->fix;
  } else if (other_tracer_) {
    report.not_traced = "the workload's own profiler recorded no device work";
    report.fix = "Run bench doctor, or switch that profiler off so that ours can run.";
  } else {
    report.not_traced = options_.trace && options_.gpu.trace && options_.gpu.cupti_pass
                            ? "there was no traced pass"
                            : "tracing was off";
  }
  if (!seen) trace.observed[Category::transfer] = false;
  return report;
}

}  // namespace stepbench
