#include "stepbench/harness/run/cold_start.hpp"

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/harness/timing/gpu_watch.hpp"
#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/launching_spans.hpp"

namespace stepbench {
namespace {

// Leaves out metrics and further tracers, whose work would land in the same trace.
class FirstCallOnly final : public Workload {
 public:
  explicit FirstCallOnly(Workload& workload) : workload_{workload} {}

  void set_up() override { workload_.set_up(); }
  void step() override { workload_.step(); }
  void wait() override { workload_.wait(); }
  bool may_use_gpu() const override { return workload_.may_use_gpu(); }
  WorkloadTraits traits() const override { return workload_.traits(); }

 private:
  Workload& workload_;
};

}  // namespace

Result trace_cold_start(RunOptions options, Workload& workload) {
  if (!options.trace || !options.gpu.trace)
    throw InputError("a cold start cannot be traced with tracing off");
  options.warmup = 0;
  options.iters = options.calls_per_sample = 1;
  options.trace_steps.reset();
  options.tracers.clear();
  options.gpu.trace = false;
  validate(options);

  cuda::CuptiTracer tracer{cupti_options(options)};
  try {
    tracer.start();
  } catch (const cuda::Unavailable& error) {
    throw InputError(std::string{"a cold start cannot be traced: "} + error.what());
  }
  FirstCallOnly first_call{workload};
  Result result = run(options, first_call);
  result.settings.erase("no_gpu_trace");
  result.settings["cold_start"] = true;
  result.notes.emplace_back("a cold start: the first call alone, timed under CUPTI");
  if (!result.complete) return result;
  if (!result.gpu)
    throw InputError("a cold start cannot be traced: " + options.name + " used no GPU");

  Trace trace = *result.trace;
  tracer.stop(trace);
  const std::vector<Step> steps = ledger_steps(trace);
  account(TraceIndex{trace}, steps, result);
  note_outcome(tracer, *result.gpu);
  result.gpu->spans = launching_spans(TraceIndex{trace}, steps);
  result.first_call->compile_ns = result.ledger_ns[Category::compile];
  result.tracing_overhead.reset();  // there is no untraced first call to compare with
  result.trace = std::make_shared<const Trace>(std::move(trace));
  result.findings.clear();
  add_findings(result);
  return result;
}

}  // namespace stepbench
