#pragma once

#include <span>
#include <string>
#include <string_view>

#include "stepbench/trace/stack_table.hpp"

namespace stepbench::collect {

/// A symbol demangled, without its return type and parameters. Template arguments become "<…>",
/// from the innermost out, until it is short enough to read.
std::string readable_name(const std::string& symbol);

/// Whether a thread whose stack ends in these, the innermost first, waits for work by spinning.
bool is_spinning(std::span<const Frame> functions);

/// Whether everything outside this function is the harness or the interpreter, and so no part of
/// an op.
bool is_step_boundary(const Frame& function);

}  // namespace stepbench::collect
