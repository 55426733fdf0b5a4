#pragma once

#include <string>
#include <vector>

#include "stepbench/cli/arguments.hpp"

namespace stepbench::cli {

/// The words that start this program; see `set_own_command`.
const std::vector<std::string>& own_command();

/// Pointers into `words`, ended by a null one.
std::vector<char*> argv_of(std::vector<std::string>& words);

/// If the command runs an ONNX model and the runtime needs a library preloaded, starts this process
/// again with that, and with the same `words`. Otherwise it returns.
void suit_onnxruntime(const Arguments& arguments, const std::vector<std::string>& words);

}  // namespace stepbench::cli
