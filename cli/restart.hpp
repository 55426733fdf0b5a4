#pragma once

#include <string>
#include <vector>

#include "stepbench/cli/arguments.hpp"

namespace stepbench::cli {

/// If the command runs an ONNX model and the runtime needs a library preloaded, starts this process
/// again with that, and with the same `words`. Otherwise it returns.
void suit_onnxruntime(const Arguments& arguments, const std::vector<std::string>& words);

}  // namespace stepbench::cli
