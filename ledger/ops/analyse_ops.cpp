#include "stepbench/ledger/ops/analyse_ops.hpp"

#include <algorithm>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/ops/analyses.hpp"

namespace stepbench {
namespace {

constexpr std::size_t most_analysed_ops = 200;

void add_kernels(const DeviceDiagnosis& diagnosis, Collected& collected) {
  for (OpAnalysis& op : collected.ops) {
    if (!op.hotspots) continue;
    std::vector<HotFunction>& kernels = op.hotspots->kernels;
    Ns total = 0;
    for (const Launch& launch : diagnosis.launches) {
      if (launch.op != op.name) continue;
      kernels.push_back({launch.kernel, "[device]", launch.device_ns});
      total += launch.device_ns;
    }
    for (HotFunction& kernel : kernels) {
      kernel.share =
          static_cast<double>(kernel.self_ns) / static_cast<double>(std::max<Ns>(total, 1));
    }
  }
}

// A profiler's own allocations can change which memory the ops get.
bool tracing_causes_faults(const Trace& trace) {
  const auto typical = [&](Phase phase) {
    std::vector<double> faults;
    for (const Step& step : trace.steps) {
      if (step.phase == phase && step.os)
        faults.push_back(static_cast<double>(step.os->minor_faults));
    }
    return faults.empty() ? std::nullopt : std::optional{stats::mean(faults)};
  };
  const auto measured = typical(Phase::measured);
  return measured && typical(Phase::traced) > 2 * *measured + 10;
}

void run_analyses(const Trace& trace, const collect::OpTimeline& timeline,
                  const Measurement& measurement, Result& result) {
  using enum Analysis;
  const Analyses& analyses = measurement.collect;
  Collected& collected = *result.collected;
  for (const auto& [analysis, add] : {std::pair{threading, &collect::add_threading},
                                      {hotspots, &collect::add_hotspots},
                                      {uarch, &collect::add_uarch},
                                      {memory_access, &collect::add_memory_access}}) {
    const bool asked = analyses.contains(analysis);
    if (trace.activity && trace.activity->refused.empty()) {
      if (asked || analysis == threading) add(timeline, *trace.activity, collected);
    } else if (asked) {
      collected.not_measured[std::string{name_of(analysis)}] =
          trace.activity ? trace.activity->refused : "the traced pass did not start";
    }
  }
  if (result.device_diagnosis) add_kernels(*result.device_diagnosis, collected);
  if (analyses.contains(memory)) collect::add_memory(timeline, trace, collected);
  if (analyses.contains(hpc) && result.device && result.device->kernels > 0) {
    collected.not_measured["hpc"] = "the roofline is the CPU's, and these ops run on a device";
  } else if (analyses.contains(hpc)) {
    collect::add_roofline(timeline, trace, result.machine ? result.machine->cpus : 1,
                          measurement.peaks, collected);
  }
  if (analyses.contains(threading)) return;
  for (OpAnalysis& op : collected.ops) op.threading.reset();
  collected.not_measured.erase("threading");
}

}  // namespace

void analyse_ops(const TraceIndex& index, const Measurement& measurement, Result& result) {
  const Trace& trace = index.trace();
  const Analyses& analyses = measurement.collect;
  if (analyses.empty()) return;
  Collected& collected = result.collected.emplace();
  collected.heap = measurement.heap;
  collected.steps = std::ssize(result.steps) * result.calls_per_sample;
  const collect::OpTimeline timeline{index, ledger_steps(trace)};
  const bool stepped = !timeline.stepping().empty() && collected.steps > 0 &&
                       (result.traced_pass || result.kind == "record");
  for (const Analysis analysis : analyses) {
    const std::string& name = collected.analyses.emplace_back(name_of(analysis));
    if (stepped) continue;
    collected.not_measured[name] = quality_count(result, "dropped_spans") > 0
                                       ? "one step's spans and allocations overflow --trace-cap"
                                       : "no whole step was traced";
  }
  if (stepped) {
    const auto steps_ns = static_cast<double>(total_ns(timeline.stepping()));
    for (collect::OpId op = 0; op < timeline.names().size(); ++op) {
      const Ns wall_ns = total_ns(timeline.calls(op));
      collected.ops.push_back({timeline.names()[op], timeline.category(op), wall_ns,
                               static_cast<double>(wall_ns) / steps_ns});
    }
    collected.tracing_causes_faults = tracing_causes_faults(trace);
    run_analyses(trace, timeline, measurement, result);
  }
  if (collected.heap && collected.heap->steps == 0) collected.heap.reset();
  std::erase_if(collected.ops, [](const OpAnalysis& op) { return op.wall_ns == 0; });
  std::ranges::stable_sort(collected.ops, std::greater{}, &OpAnalysis::wall_ns);
  collected.ops.resize(std::min(collected.ops.size(), most_analysed_ops));
}

}  // namespace stepbench
