#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/result/attribution.hpp"
#include "stepbench/result/breakdown.hpp"
#include "stepbench/result/collected.hpp"
#include "stepbench/result/comparison.hpp"
#include "stepbench/result/compute.hpp"
#include "stepbench/result/diagnosis.hpp"
#include "stepbench/result/facts.hpp"
#include "stepbench/result/finding.hpp"
#include "stepbench/result/input_profile.hpp"
#include "stepbench/result/latency.hpp"
#include "stepbench/result/ledger.hpp"
#include "stepbench/result/prediction.hpp"
#include "stepbench/result/sampling.hpp"
#include "stepbench/result/tokens.hpp"
#include "stepbench/stats/summary.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// Everything that one measurement found: its facts, and the figures and findings drawn from them.
/// result.json holds the same members under the same names, and docs/results.md describes them.
struct Result : Facts {
  Result();
  explicit Result(Facts facts);
  Result(const Result& other);
  Result(Result&& other) noexcept;
  Result& operator=(const Result& other);
  Result& operator=(Result&& other) noexcept;
  /// It is the library's code that frees the lists, so that the program's allocator stays as it
  /// was.
  ~Result();

  stats::Summary stats{};
  std::optional<Throughput> throughput{};
  std::vector<ProcessSummary> processes{};

  /// One mean measured step: it sums to `stats.mean_ns`. `steps` and `ledger_ns` are its evidence,
  /// as they were traced.
  Breakdown breakdown_ns{};
  BreakdownBasis breakdown_basis{};
  std::optional<CriticalPath> critical_path{};
  std::optional<ThreadUse> thread_use{};

  /// The same step, by the parts of the user's program.
  std::vector<Cost> costs{};
  std::vector<NamedTime> phases{};
  std::vector<Layer> layers{};  ///< each before those within it
  /// The share of the forward and backward ops' time that has a layer below the model itself.
  std::optional<double> layer_coverage{};
  std::vector<SourceLine> lines{};
  std::vector<GroupTime> groups{};
  std::optional<Compute> compute{};
  std::optional<Kernels> kernels{};
  std::optional<MemoryPeak> memory{};
  std::optional<Tokens> tokens{};
  std::optional<Update> update{};
  std::vector<Aside> asides{};
  std::vector<std::string> hints{};  ///< what would give the views that are missing

  std::vector<StepLedger> steps{};
  Ledger ledger_ns{};
  std::optional<BetweenSteps> between_steps{};  ///< where the user's code marks the steps
  std::vector<RowEstimate> estimates{};
  std::optional<Sampling> sampling{};
  std::vector<CompilingStep> compiles{};
  std::optional<GarbageCollection> garbage_collection{};
  std::optional<Ns> overlap_ns{};  ///< host work that ran while a device was busy
  std::vector<Op> ops{};
  std::optional<Collected> collected{};  ///< the analyses of each op, where any were asked for
  std::optional<DeviceTotals> device{};
  /// Measured where there was a traced pass; else the spans' count times their calibrated cost.
  std::optional<double> tracing_overhead{};
  std::optional<TracedPass> traced_pass{};
  Quality quality{};
  std::vector<Gap> gaps{};  ///< the largest unattributed stretches
  std::optional<DeviceDiagnosis> device_diagnosis{};

  std::vector<Result> ranks{};
  std::vector<Straggler> stragglers{};

  std::optional<InputProfile> input{};
  /// The step time to expect with each of `pipeline_names`.
  std::map<std::string, double> predicted_step_ns{};

  std::vector<Result> arms{};
  std::vector<Comparison> comparisons{};
  std::vector<Unpaired> unpaired{};
  std::optional<Suite> suite{};
  std::optional<Gate> gate{};
  std::optional<Latency> latency{};
  /// The changes that were asked about; else those that gain most, and some that gain nothing.
  std::vector<Prediction> what_if{};
  std::vector<Refusal> refusals{};
  /// The steady step without any change, from which the predictions start.
  std::optional<double> baseline_ns{};
  /// How much longer the replayed step is than the real one, as a share. It may be negative.
  std::optional<double> replay_error{};

  std::vector<Finding> findings{};

  /// Saved apart, as trace.json.
  std::shared_ptr<const Trace> trace{};
};
STEPBENCH_FIELDS(Result) {
  STEPBENCH_FIELD(kind, first);
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(created, first);
  STEPBENCH_FIELD(version, first);
  STEPBENCH_FIELD(complete, derived);
  STEPBENCH_FIELD(stop_reason, derived);
  STEPBENCH_FIELD(error, derived);
  STEPBENCH_FIELD(settings, first);
  STEPBENCH_FIELD(parameters, first);
  STEPBENCH_FIELD(notes, unite);
  STEPBENCH_FIELD(machine, each);
  STEPBENCH_FIELD(git, first);
  STEPBENCH_FIELD(frameworks, unite);
  STEPBENCH_FIELD(stats, derived);
  STEPBENCH_FIELD(pace, each);
  STEPBENCH_FIELD(calls, sum);
  STEPBENCH_FIELD(calls_per_sample, first);
  STEPBENCH_FIELD(throughput, derived);
  STEPBENCH_FIELD(periodic_costs, first_set);
  STEPBENCH_FIELD(processes, derived);
  STEPBENCH_FIELD(comparisons, first);
  STEPBENCH_FIELD(unpaired, first);
  STEPBENCH_FIELD(suite, first);
  STEPBENCH_FIELD(gate, first);
  STEPBENCH_FIELD(latency, first);
  STEPBENCH_FIELD(metrics, first_set);
  STEPBENCH_FIELD(findings, each);
  STEPBENCH_LEDGER_FIELD(what_if, first);
  STEPBENCH_LEDGER_FIELD(refusals, first);
  STEPBENCH_LEDGER_FIELD(baseline_ns, first);
  STEPBENCH_LEDGER_FIELD(replay_error, first);
  STEPBENCH_LEDGER_FIELD(breakdown_ns, per_step);
  STEPBENCH_LEDGER_FIELD(breakdown_basis, each);
  STEPBENCH_LEDGER_FIELD(critical_path, each);
  STEPBENCH_LEDGER_FIELD(thread_use, each);
  STEPBENCH_LEDGER_FIELD(costs, each);
  STEPBENCH_LEDGER_FIELD(phases, each);
  STEPBENCH_LEDGER_FIELD(layers, each);
  STEPBENCH_LEDGER_FIELD(layer_coverage, mean);
  STEPBENCH_LEDGER_FIELD(lines, each);
  STEPBENCH_LEDGER_FIELD(groups, each);
  STEPBENCH_LEDGER_FIELD(compute, each);
  STEPBENCH_LEDGER_FIELD(kernels, each);
  STEPBENCH_LEDGER_FIELD(memory, first);
  STEPBENCH_LEDGER_FIELD(update, each);
  STEPBENCH_FIELD(tokens, each);
  STEPBENCH_FIELD(asides, each);
  STEPBENCH_FIELD(hints, unite);
  STEPBENCH_LEDGER_FIELD(ledger_ns, sum);
  STEPBENCH_LEDGER_FIELD(between_steps, first);
  STEPBENCH_LEDGER_FIELD(estimates, each);
  STEPBENCH_LEDGER_FIELD(sampling, each);
  STEPBENCH_FIELD(compiles, append);
  STEPBENCH_LEDGER_FIELD(garbage_collection, each);
  STEPBENCH_LEDGER_FIELD(overlap_ns, sum);
  STEPBENCH_LEDGER_FIELD(device, each);
  STEPBENCH_FIELD(gpu, each);
  STEPBENCH_FIELD(device_time, each);
  STEPBENCH_LEDGER_FIELD(tracing_overhead, mean);
  STEPBENCH_LEDGER_FIELD(traced_pass, each);
  STEPBENCH_LEDGER_FIELD(quality, sum);
  STEPBENCH_FIELD(source, first);
  STEPBENCH_LEDGER_FIELD(gaps, first);
  STEPBENCH_LEDGER_FIELD(device_diagnosis, each);
  STEPBENCH_FIELD(stragglers, first);
  STEPBENCH_FIELD(ranks, first);
  STEPBENCH_LEDGER_FIELD(input, each);
  STEPBENCH_FIELD(predicted_step_ns, first);
  STEPBENCH_LEDGER_FIELD(ops, each);
  STEPBENCH_LEDGER_FIELD(collected, first);
  STEPBENCH_FIELD(set_up_ns, first);
  STEPBENCH_FIELD(first_call, first);
  STEPBENCH_FIELD(warmup, first);
  STEPBENCH_FIELD(set_apart, first);
  STEPBENCH_FIELD(samples_ns, append);
  STEPBENCH_LEDGER_FIELD(steps, append);
  STEPBENCH_FIELD(arms, first);
}

/// Divides a total over the steps that have a ledger, such as an op's count, by their calls. For a
/// time that is free of the tracers' cost, see step_shares.hpp.
double per_step(const Result& result, double total);

/// Whether the step time keeps rising or falling by so much that it gets no interval.
bool drifts(const Result& result);

/// Whether the result is of a trace file that marks no steps, and so is one step as a whole.
bool lacks_step_marks(const Result& result);

/// The model of the GPU that ran the step, or "".
std::string gpu_name(const Result& result);

/// The counter of that name in `quality`, or 0.
std::int64_t quality_count(const Result& result, const std::string& name);

/// Null where the result has none with that code.
const Finding* find_finding(const Result& result, std::string_view code);

}  // namespace stepbench
