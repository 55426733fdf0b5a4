#include "stepbench/harness/run/cold_start.hpp"

#include <memory>
#include <string>
#include <utility>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/run/measure_steps.hpp"
#include "stepbench/harness/timing/tracer_scope.hpp"

namespace stepbench {
namespace {

// Leaves out metrics and further tracers, whose work would land in the same trace.
class FirstCallOnly final : public Workload {
 public:
  explicit FirstCallOnly(Workload& workload) : workload_{workload} {}

  void set_up() override { workload_.set_up(); }
  void step() override { workload_.step(); }
  void wait() override { workload_.wait(); }
  QueuedWork queued_work() override { return workload_.queued_work(); }
  void use_gpu_options(const GpuOptions& options) override { workload_.use_gpu_options(options); }
  bool may_use_gpu() const override { return workload_.may_use_gpu(); }
  WorkloadTraits traits() const override { return workload_.traits(); }

 private:
  Workload& workload_;
};

}  // namespace

Result trace_cold_start(RunOptions options, Workload& workload) {
  if (!options.trace || !options.gpu.trace)
    throw InputError("a cold start cannot be traced with tracing off");
  options.cold_start = true;
  options.warmup = 0;
  options.iters = options.calls_per_sample = 1;
  options.trace_steps.reset();
  options.tracers.clear();
  options.sample = false;
  options.gpu.trace = false;  // CUPTI is started here, not for a traced pass
  if (options.gpu.wait) options.gpu.pacing = Pacing::step;
  validate(options);

  const auto cupti = std::make_shared<cuda::CuptiTracer>(cupti_options(options));
  TracerScope scope;
  try {
    scope.start({cupti});
  } catch (const cuda::Unavailable& error) {
    throw InputError(std::string{"a cold start cannot be traced: "} + error.what());
  }
  FirstCallOnly first_call{workload};
  Measurement measurement = measure_steps(options, first_call);
  measurement.settings.erase("no_gpu_trace");
  measurement.notes.emplace_back("a cold start: the first call alone, timed under CUPTI");
  measurement.span_cost_ns = 0;  // beside CUPTI's cost, an estimate for the spans would mislead
  if (measurement.complete) {
    if (!measurement.gpu)
      throw InputError("a cold start cannot be traced: " + options.name + " used no GPU");
    scope.stop(*measurement.trace, measurement);
    note_outcome(*cupti, *measurement.gpu);
  }
  return finish(std::move(measurement));
}

}  // namespace stepbench
