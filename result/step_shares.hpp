#pragma once

#include <vector>

#include "stepbench/result/result.hpp"

// Reading a result's breakdown. Every view, finding and comparison goes through these.
namespace stepbench {

bool has_breakdown(const Result& result);

/// A row of `breakdown_ns`, or 0.
double row_per_step_ns(const Result& result, Category row);

/// The same without a query's time in the queue.
double without_queueing_ns(const Result& result, Category row);

/// The step that the breakdown describes, without a query's time in the queue.
double work_step_ns(const Result& result);

/// The row's part of that step, from 0 to 1.
double row_share(const Result& result, Category row);

/// Turns a total within one row of `ledger_ns`, such as a bound of its estimate, into the time of
/// one measured step.
double as_measured_ns(const Result& result, Category row, Ns total);

/// The same for a total that may lie in any row on the host.
double as_measured_ns(const Result& result, Ns total);

/// The time within the steps of the ledger in which any device was busy, summed over them.
Ns device_busy_in_steps_ns(const Result& result);

/// The ops, with the most time in a measured step first, and the groups last.
std::vector<const Op*> ops_by_step_time(const Result& result);

/// Whether the result is of a program's first call alone, which says nothing about later steps.
inline bool is_cold_start(const Result& result) { return result.settings.contains("cold_start"); }

/// Makes the breakdown from `ledger_ns`, where there is no calibrated cost to take out: for steps
/// with only the light tracers, for another profiler's trace, and for a result of release 0.1.
void derive_breakdown(Result& result);

/// Sets the `step_ns` of the sampler's libraries, and the latency's queueing, once the rows and ops
/// describe one served step.
void complete_breakdown(Result& result);

/// The mean time of a call, without any time in a queue. It is 0 if no step was measured.
double served_ns(const Result& result);

}  // namespace stepbench
