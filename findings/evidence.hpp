#pragma once

// Questions that several rules ask about a result.

#include <string>
#include <string_view>

#include "stepbench/result/step_shares.hpp"

namespace stepbench::rules {

/// Whether the result compares arms in this way: "processes", "in_process" or "saved".
bool has_design(const Result& result, std::string_view design);

/// Whether the result is of a window in the user's own loop.
bool is_loop_window(const Result& result);

/// Whether the trace came from another tool's profiler, where advice about our spans does not fit.
bool from_other_profiler(const Result& result);

/// Whether `bench record` took a whole program as one step. That includes its start-up and the wait
/// for its children, so advice about a step does not fit.
bool is_whole_program(const Result& result);

bool uses(const Result& result, std::string_view framework);

/// Whether the sampler took enough samples to tell how the time outside ops divides.
bool well_sampled(const Result& result);

/// Whether the step calls Keras's `predict`, rather than being one batch within it.
bool calls_keras_predict(const Result& result);

/// " The largest is 'NAME'." for the op with the most time in that row, or "".
std::string largest_op_in(const Result& result, Category row);

/// The time of one step in the ops whose names start with `prefix`.
double op_time_ns(const Result& result, std::string_view prefix);

/// Whether a traced GPU run has this true-or-false parameter set to `value`. mnist_mlp has one for
/// each common mistake. A cold start does not count, since it says nothing about later steps.
bool gpu_switch_is(const Result& result, const std::string& name, bool value);

}  // namespace stepbench::rules
