#include "stepbench/harness/timing/gpu_watch.hpp"

#include <algorithm>

#include "stepbench/harness/job.hpp"
#include "stepbench/result/merge.hpp"

namespace stepbench {
namespace {

// A reading is a call into the kernel driver, during which the GPU idles.
constexpr Ns between_readings_ns = 100'000'000;

void add_reading(const cuda::ClockReading& reading, GpuDevice& device) {
  if (!reading.sm_mhz && !reading.throttled_by) return;
  GpuDevice one{.lowest_sm_mhz = reading.sm_mhz,
                .highest_sm_mhz = reading.sm_mhz,
                .rated_sm_mhz = reading.max_sm_mhz,
                .memory_mhz = reading.memory_mhz,
                .highest_temperature_c = reading.temperature_c,
                .readings = 1};
  if (reading.throttled_by) {
    one.throttled_by = *reading.throttled_by;
    one.throttled_readings = one.throttled_by.empty() ? 0 : 1;
  }
  device = merge(device, one);
}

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

bool GpuWatch::wait_for_new_devices() {
  if (!contexts_.discover() || !options_.gpu.wait) return false;
  contexts_.synchronize();
  return true;
}

void GpuWatch::identify_devices() {
  if (!driver_) driver_ = cuda::probe_driver();
  for (const cuda::Device& device : driver_->devices) {
    if (std::ranges::count(contexts_.devices(), device.ordinal) > 0 &&
        std::ranges::count(devices_, device.ordinal, &GpuDevice::ordinal) == 0) {
      devices_.push_back({device.ordinal, device.name});
    }
  }
}

void GpuWatch::read_clocks(Ns now) {
  if (contexts_.devices().empty() || now < next_reading_ns_) return;
  next_reading_ns_ = now + between_readings_ns;
  identify_devices();
  if (!nvml_) nvml_.emplace();
  for (GpuDevice& device : devices_)
    add_reading(nvml_->read(driver_->devices[device.ordinal].bus_id), device);
}

void GpuWatch::add_tracer(std::vector<std::shared_ptr<Tracer>>& tracers) {
  tracer_.reset();
  obstacle_.reset();
  other_tracer_ = std::ranges::any_of(tracers, &Tracer::traces_gpu);
  if (contexts_.devices().empty() || other_tracer_ || !options_.gpu.trace) return;
  auto tracer = std::make_shared<cuda::CuptiTracer>(cupti_options(options_));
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

std::optional<GpuReport> GpuWatch::report(const Trace& trace) {
  if (contexts_.devices().empty()) return std::nullopt;
  identify_devices();
  GpuReport report{cuda::format_cuda_version(driver_->version), devices_, options_.gpu.wait};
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
    report.not_traced =
        options_.trace && options_.gpu.trace ? "there was no traced pass" : "tracing was off";
  }
  return report;
}

}  // namespace stepbench
