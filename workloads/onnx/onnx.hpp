#pragma once

#include "stepbench/harness/registry.hpp"

namespace stepbench::onnx {

/// One inference of an ONNX model a step. Its traced pass runs the runtime's own profiler.
WorkloadSpec spec();

}  // namespace stepbench::onnx
