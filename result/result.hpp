#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/collected.hpp"
#include "stepbench/result/comparison.hpp"
#include "stepbench/result/diagnosis.hpp"
#include "stepbench/result/finding.hpp"
#include "stepbench/result/gpu_report.hpp"
#include "stepbench/result/imported.hpp"
#include "stepbench/result/input_profile.hpp"
#include "stepbench/result/latency.hpp"
#include "stepbench/result/ledger.hpp"
#include "stepbench/result/sampling.hpp"
#include "stepbench/result/settings.hpp"
#include "stepbench/stats/summary.hpp"
#include "stepbench/trace/machine.hpp"

namespace stepbench {

/// A workload's own figures, such as its loss.
using Metrics = std::map<std::string, double>;

struct FirstCall {
  double wall_ns = 0;
  std::optional<double> over_median{};
  std::optional<OsUsage> os{};
  std::optional<std::int64_t> memory_growth_bytes{};
  std::optional<Ns> compile_ns{};
  std::vector<std::string> causes{};  ///< of its extra time, where there is evidence
};

struct Warmup {
  std::vector<double> samples_ns{};
  std::int64_t calls = 0;
  /// After its first 64 calls, an automatic warm-up times only one in this many of a short step.
  std::int64_t stride = 1;
  /// Whether the measured steps were in a steady state; empty where there are too few to tell.
  std::optional<bool> steady{};
  /// The first steady call, counted from the first call, if the step settled at all.
  std::optional<std::int64_t> steady_from{};
  std::string shape = "unknown";  ///< or steady, falling, rising, switching
  double swing =
      0;  ///< how far the level moved, or the warm-up's remains moved the mean, as a share
};

struct Throughput {
  double per_second = 0;
  std::string unit{};
};

/// Steps that were added, after the measured ones, for the heavy tracers.
struct TracedPass {
  std::int64_t steps = 0;
  double median_ns = 0;
};

/// One of the fresh processes whose samples a result joins, in their order.
struct ProcessSummary {
  std::int64_t n = 0;
  double median_ns = 0;
  double mean_ns = 0;
};

/// Everything that one measurement found. result.json holds the same members under the same names,
/// and docs/results.md describes them.
struct Result {
  std::string kind = "run";  ///< the subcommand that makes such a result
  std::string name{};
  std::string created{};  ///< UTC, ISO 8601
  std::string version{};
  Settings settings{};
  Settings parameters{};             ///< the workload's
  std::vector<std::string> notes{};  ///< what a reader must know, such as that data is synthetic
  std::optional<Machine> machine{};  ///< empty where the times were measured elsewhere

  bool complete = true;
  /// iters, duration, precision, plateau or time_cap; if incomplete, interrupted or error.
  std::string stop_reason{};
  std::string error{};

  std::optional<Ns> set_up_ns{};
  std::optional<FirstCall> first_call{};
  Warmup warmup{};
  std::vector<double> samples_ns{};
  /// Above 1, a sample is the mean of this many calls, and each of `steps` covers them all.
  std::int64_t calls_per_sample = 1;
  stats::Summary stats{};
  std::optional<Throughput> throughput{};
  std::vector<ProcessSummary> processes{};

  std::vector<StepLedger> steps{};
  Ledger ledger_ns{};
  std::vector<RowEstimate> estimates{};
  std::optional<Sampling> sampling{};
  std::vector<CompilingStep> compiles{};
  std::optional<GarbageCollection> garbage_collection{};
  std::optional<Ns> overlap_ns{};  ///< host work hidden beneath a busy device
  std::vector<Op> ops{};
  std::optional<Collected> collected{};  ///< the analyses of each op, where any were asked for
  std::optional<DeviceTotals> device{};
  std::optional<GpuReport> gpu{};  ///< where a live run used CUDA, traced or not
  /// Measured where there was a traced pass; else the spans' count times their calibrated cost.
  std::optional<double> tracing_overhead{};
  std::optional<TracedPass> traced_pass{};
  Quality quality{};
  std::vector<Gap> gaps{};  ///< the largest unattributed stretches
  std::optional<DeviceDiagnosis> device_diagnosis{};

  std::optional<Imported> source{};  ///< the trace file, for `bench analyze`
  std::vector<Result> ranks{};
  std::vector<Straggler> stragglers{};

  std::optional<InputProfile> input{};
  /// The step time to expect with each of `pipeline_names`.
  std::map<std::string, double> predicted_step_ns{};

  std::vector<Result> arms{};
  std::vector<Comparison> comparisons{};
  std::optional<Latency> latency{};

  std::vector<Finding> findings{};
  Metrics metrics{};

  /// What a step threw. Not saved.
  std::exception_ptr exception{};
  /// Saved apart, as trace.json.
  std::shared_ptr<const Trace> trace{};
};

/// An empty result, stamped with the time and the version.
Result new_result(std::string kind, std::string name);

/// Marks the result incomplete because of `error`, or because of Ctrl-C where that is null.
void mark_incomplete(Result& result, const std::exception_ptr& error);

/// A total over the steps that have a ledger, such as a row or an op's time, for one call.
double per_step(const Result& result, double total);
double row_per_step_ns(const Result& result, Category row);

}  // namespace stepbench
