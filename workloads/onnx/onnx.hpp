#pragma once

#include "stepbench/harness/registry.hpp"

namespace stepbench::onnx {

/// Each step is one inference of an ONNX model. Its traced pass runs the runtime's own profiler.
WorkloadSpec spec();

}  // namespace stepbench::onnx
