#include "stepbench/harness/timing/tracer_scope.hpp"

#include <exception>

namespace stepbench {

#define STEPBENCH_TRACER(name, condition) void name(const Analyses& analyses, Tracers& tracers);
#include "stepbench/harness/timing/tracers.def"
#undef STEPBENCH_TRACER

Tracers choose_tracers(Tracers own, const RunOptions& options, GpuWatch* gpu) {
  own.insert(own.end(), options.tracers.begin(), options.tracers.end());
#define STEPBENCH_TRACER(name, condition) \
  if (condition) name(options.collect, own);
#include "stepbench/harness/timing/tracers.def"
#undef STEPBENCH_TRACER
  if (gpu != nullptr) gpu->add_tracer(own);
  return own;
}

TracerScope::~TracerScope() {
  Trace dropped;
  Outcome ignored;
  stop(dropped, ignored);
}

void TracerScope::start(const Tracers& tracers) {
  std::vector<Running> calibrated;
  for (const auto& tracer : tracers) {
    TracerCosts costs = calibrate(tracer->calibration());
    costs.launch = tracer->launch_cost(costs);
    calibrated.push_back({tracer, std::move(costs)});
  }
  for (Running& each : calibrated) {
    each.tracer->start();
    running_.push_back(std::move(each));
  }
}

void TracerScope::stop(Trace& trace, Outcome& outcome) {
  if (running_.empty()) return;
  bool failed = false;
  for (; !running_.empty(); running_.pop_back()) {
    try {
      const auto& [tracer, costs] = running_.back();
      const std::size_t first = trace.events.size();
      tracer->stop(trace);
      add_costs(trace, first, tracer->name(), costs);
    } catch (...) {
      mark_incomplete(outcome, std::current_exception());
      failed = true;
    }
  }
  add_fault_costs(trace);
  if (failed)
    std::erase_if(trace.steps, [](const Step& step) { return step.phase == Phase::traced; });
}

}  // namespace stepbench
