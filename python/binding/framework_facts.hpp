#pragma once

#include <map>
#include <set>
#include <string>

#include "stepbench/trace/trace.hpp"

// Completes a framework's trace with what only the live program knows.
namespace stepbench::python {

/// Keras numbers the name scope of a layer in a graph: "dense" becomes "dense_1". This gives each
/// op a scope with the layers' own names.
void name_keras_scopes(const std::set<std::string>& layers, Trace& trace);

/// Adds counters that hold for the whole pass. `conventions::host_tensor_bytes` is the level at its
/// end: the profiler's count of new tensors is raised to it, and thinned.
void add_pass_counters(const std::map<std::string, double>& counters, Trace& trace);

}  // namespace stepbench::python
