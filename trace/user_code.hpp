#pragma once

#include <string_view>

#include "stepbench/trace/stack_table.hpp"

// Tells the user's own Python from that of libraries.
namespace stepbench {

/// For a code object's whole file name: whether it is installed, frozen or generated code.
bool is_installed_file(std::string_view file);

/// For a file name in a trace, which has lost its folders up to the package. Only well-known
/// packages and modules can be told from the user's own.
bool is_known_library(std::string_view file);

/// Reads "train.py(12): step". Anything else, such as a built-in function, gives only a name.
Frame kineto_frame(std::string_view text);

}  // namespace stepbench
