#pragma once

#include <string>

#include "stepbench/trace/trace.hpp"

// What the Python adapter and the built-in workload share about ONNX Runtime's profiler.
namespace stepbench {

/// The bytes of a model to calibrate that profiler on: a chain of `nodes` tiny ops, from the input
/// "x", of 8 floats, to the output "y".
std::string onnx_calibration_model(int nodes);

/// That profiler stops at a million events, and says so only in its log. If `profile` has so many,
/// this takes the traced steps after its last event out of `live`, since they would seem to have no
/// ops. `offset_ns` is as for `merge_trace`.
void drop_steps_beyond_onnx_profile(Trace& live, const Trace& profile, Ns offset_ns);

}  // namespace stepbench
