#pragma once

#include <optional>

#include "stepbench/result/result.hpp"

// A rule looks at a result and gives the finding of its own name, or nothing.
namespace stepbench::rules {

// sample_rules.cpp
std::optional<Finding> incomplete(const Result& result);
std::optional<Finding> short_step(const Result& result);
std::optional<Finding> outliers(const Result& result);

// warmup_rules.cpp
std::optional<Finding> no_steady_state(const Result& result);
std::optional<Finding> warmup_too_short(const Result& result);
std::optional<Finding> slow_first_call(const Result& result);

// machine_rules.cpp
std::optional<Finding> debug_build(const Result& result);
std::optional<Finding> busy_machine(const Result& result);
std::optional<Finding> cpu_quota(const Result& result);
std::optional<Finding> frequency_scaling(const Result& result);

// tracing_rules.cpp
std::optional<Finding> trace_overflow(const Result& result);
std::optional<Finding> tracing_overhead(const Result& result);

// comparison_rules.cpp
std::optional<Finding> single_runs(const Result& result);
std::optional<Finding> one_process(const Result& result);
std::optional<Finding> few_processes(const Result& result);
std::optional<Finding> mean_disagrees(const Result& result);

// latency_rules.cpp
std::optional<Finding> overloaded(const Result& result);
std::optional<Finding> slo_missed(const Result& result);
std::optional<Finding> slow_tail(const Result& result);

// input_rule.cpp
std::optional<Finding> input_bound(const Result& result);

// gap_rules.cpp
std::optional<Finding> blocked(const Result& result);
std::optional<Finding> unattributed(const Result& result);

}  // namespace stepbench::rules
