#pragma once

#include "stepbench/result/json/analysis_fields.hpp"
#include "stepbench/result/json/collected_fields.hpp"
#include "stepbench/result/json/gpu_fields.hpp"
#include "stepbench/result/json/latency_fields.hpp"
#include "stepbench/result/json/sampling_fields.hpp"
#include "stepbench/result/result.hpp"

// The members of result.json, listed once for the writer and the reader. `fields(x, field)` calls
// `field(key, member)` for each. A key that a file lacks keeps the member's default, so adding one
// needs no new format number. configs/result.schema.json must list it too.
namespace stepbench::json {

inline constexpr int result_format = 1;

void fields(Is<stats::Percentile> auto& x, auto&& field) {
  STEPBENCH_FIELD(percent);
  STEPBENCH_FIELD(value_ns);
  STEPBENCH_FIELD(bounds_ns);
  STEPBENCH_FIELD(samples_needed);
}

void fields(Is<stats::Outliers> auto& x, auto&& field) {
  STEPBENCH_FIELD(low);
  STEPBENCH_FIELD(high);
  STEPBENCH_FIELD(excess_ns);
}

void fields(Is<stats::Histogram> auto& x, auto&& field) {
  STEPBENCH_FIELD(low_ns);
  STEPBENCH_FIELD(high_ns);
  STEPBENCH_FIELD(counts);
  STEPBENCH_FIELD(below);
  STEPBENCH_FIELD(above);
}

void fields(Is<stats::Summary> auto& x, auto&& field) {
  STEPBENCH_FIELD(n);
  const auto figure = [&](const char* key, auto& value) {
    if (x.n > 0) return field(key, value);
    std::optional<double> none;
    field(key, none);
  };
  figure("median_ns", x.median_ns);
  figure("mean_ns", x.mean_ns);
  figure("stddev_ns", x.stddev_ns);
  figure("mad_ns", x.mad_ns);
  figure("min_ns", x.min_ns);
  figure("max_ns", x.max_ns);
  STEPBENCH_FIELD(median_ci_ns);
  STEPBENCH_FIELD(ci_scope);
  STEPBENCH_FIELD(p90_ns);
  STEPBENCH_FIELD(p99_ns);
  STEPBENCH_FIELD(percentiles);
  STEPBENCH_FIELD(outliers);
  STEPBENCH_FIELD(histogram);
}

void fields(Is<Machine> auto& x, auto&& field) {
  STEPBENCH_FIELD(host);
  STEPBENCH_FIELD(cpu);
  STEPBENCH_FIELD(architecture);
  STEPBENCH_FIELD(cpus);
  STEPBENCH_FIELD(cpu_quota);
  STEPBENCH_FIELD(governor);
  STEPBENCH_FIELD(last_level_cache_bytes);
  STEPBENCH_FIELD(memory_bytes);
  STEPBENCH_FIELD(os);
  STEPBENCH_FIELD(kernel);
  STEPBENCH_FIELD(compiler);
  STEPBENCH_FIELD(optimized);
  STEPBENCH_FIELD(clock_cost_ns);
  STEPBENCH_FIELD(other_load);
}

void fields(Is<OsUsage> auto& x, auto&& field) { for_each_counter(x, field); }

void fields(Is<FirstCall> auto& x, auto&& field) {
  STEPBENCH_FIELD(wall_ns);
  STEPBENCH_FIELD(over_median);
  STEPBENCH_FIELD(os);
  STEPBENCH_FIELD(memory_growth_bytes);
  STEPBENCH_FIELD(compile_ns);
  STEPBENCH_FIELD(causes);
}

void fields(Is<Warmup> auto& x, auto&& field) {
  STEPBENCH_FIELD(samples_ns);
  STEPBENCH_FIELD(calls);
  STEPBENCH_FIELD(stride);
  STEPBENCH_FIELD(steady);
  STEPBENCH_FIELD(steady_from);
  STEPBENCH_FIELD(shape);
  STEPBENCH_FIELD(swing);
}

void fields(Is<Throughput> auto& x, auto&& field) {
  STEPBENCH_FIELD(per_second);
  STEPBENCH_FIELD(unit);
}

void fields(Is<StepLedger> auto& x, auto&& field) {
  STEPBENCH_FIELD(index);
  STEPBENCH_FIELD(wall_ns);
  STEPBENCH_FIELD(ledger_ns);
  STEPBENCH_FIELD(device_busy_ns);
  STEPBENCH_FIELD(os);
}

void fields(Is<RowEstimate> auto& x, auto&& field) {
  STEPBENCH_FIELD(row);
  STEPBENCH_FIELD(low_ns);
  STEPBENCH_FIELD(high_ns);
  STEPBENCH_FIELD(source);
}

void fields(Is<Op> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(category);
  STEPBENCH_FIELD(count);
  STEPBENCH_FIELD(self_ns);
  STEPBENCH_FIELD(total_ns);
  STEPBENCH_FIELD(background);
}

void fields(Is<DeviceTotals> auto& x, auto&& field) {
  STEPBENCH_FIELD(kernels);
  STEPBENCH_FIELD(copies);
  STEPBENCH_FIELD(memsets);
  STEPBENCH_FIELD(busy_ns);
}

void fields(Is<TracedPass> auto& x, auto&& field) {
  STEPBENCH_FIELD(steps);
  STEPBENCH_FIELD(median_ns);
}

void fields(Is<Finding> auto& x, auto&& field) {
  STEPBENCH_FIELD(code);
  STEPBENCH_FIELD(message);
  STEPBENCH_FIELD(remedy);
  STEPBENCH_FIELD(stake_ns);
}

void fields(Is<InputStage> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(step_ns);
  STEPBENCH_FIELD(cacheable);
}

void fields(Is<CacheFill> auto& x, auto&& field) {
  STEPBENCH_FIELD(elements);
  STEPBENCH_FIELD(bytes);
  STEPBENCH_FIELD(time_ns);
  STEPBENCH_FIELD(fits);
  STEPBENCH_FIELD(steps);
  STEPBENCH_FIELD(step_ns);
}

void fields(Is<InputProfile> auto& x, auto&& field) {
  STEPBENCH_FIELD(pipeline);
  STEPBENCH_FIELD(stages);
  STEPBENCH_FIELD(limiting_stage);
  STEPBENCH_FIELD(best_pipeline);
  STEPBENCH_FIELD(cache_fill);
}

void fields(Is<ProcessSummary> auto& x, auto&& field) {
  STEPBENCH_FIELD(n);
  STEPBENCH_FIELD(median_ns);
  STEPBENCH_FIELD(mean_ns);
}

void fields(Is<Change> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(before_ns);
  STEPBENCH_FIELD(after_ns);
}

void fields(Is<Comparison> auto& x, auto&& field) {
  STEPBENCH_FIELD(first);
  STEPBENCH_FIELD(second);
  STEPBENCH_FIELD(ratio);
  STEPBENCH_FIELD(ratio_ci);
  STEPBENCH_FIELD(confidence);
  STEPBENCH_FIELD(mean_ratio);
  STEPBENCH_FIELD(verdict);
  STEPBENCH_FIELD(statistic);
  STEPBENCH_FIELD(design);
  STEPBENCH_FIELD(processes);
  STEPBENCH_FIELD(rows);
  STEPBENCH_FIELD(ops);
}

void fields(Is<Result> auto& x, auto&& field) {
  int format = result_format;
  field("format", format);
  STEPBENCH_FIELD(kind);
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(created);
  STEPBENCH_FIELD(version);
  STEPBENCH_FIELD(complete);
  STEPBENCH_FIELD(stop_reason);
  STEPBENCH_FIELD(error);
  STEPBENCH_FIELD(settings);
  STEPBENCH_FIELD(parameters);
  STEPBENCH_FIELD(notes);
  STEPBENCH_FIELD(machine);
  STEPBENCH_FIELD(stats);
  STEPBENCH_FIELD(calls_per_sample);
  STEPBENCH_FIELD(throughput);
  STEPBENCH_FIELD(processes);
  STEPBENCH_FIELD(comparisons);
  STEPBENCH_FIELD(latency);
  STEPBENCH_FIELD(metrics);
  STEPBENCH_FIELD(findings);
  STEPBENCH_FIELD(ledger_ns);
  STEPBENCH_FIELD(estimates);
  STEPBENCH_FIELD(sampling);
  STEPBENCH_FIELD(compiles);
  STEPBENCH_FIELD(garbage_collection);
  STEPBENCH_FIELD(overlap_ns);
  STEPBENCH_FIELD(device);
  STEPBENCH_FIELD(gpu);
  STEPBENCH_FIELD(tracing_overhead);
  STEPBENCH_FIELD(traced_pass);
  STEPBENCH_FIELD(quality);
  STEPBENCH_FIELD(source);
  STEPBENCH_FIELD(gaps);
  STEPBENCH_FIELD(device_diagnosis);
  STEPBENCH_FIELD(stragglers);
  STEPBENCH_FIELD(ranks);
  STEPBENCH_FIELD(input);
  STEPBENCH_FIELD(predicted_step_ns);
  STEPBENCH_FIELD(ops);
  STEPBENCH_FIELD(collected);
  STEPBENCH_FIELD(set_up_ns);
  STEPBENCH_FIELD(first_call);
  STEPBENCH_FIELD(warmup);
  STEPBENCH_FIELD(samples_ns);
  STEPBENCH_FIELD(steps);
  STEPBENCH_FIELD(arms);
}

}  // namespace stepbench::json
