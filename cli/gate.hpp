#pragma once

#include "stepbench/cli/output.hpp"

namespace stepbench::cli {

/// --junit.
Flags gate_flags();

/// Throws InputError if the file of --junit cannot be written. For use before the work starts.
void check_gate_flags(const Arguments& arguments);

/// Delivers a comparison or a suite, writes its JUnit file, and names what failed the gate. Returns
/// the exit status.
int deliver_checked(Result result, const Arguments& arguments, Output& output);

}  // namespace stepbench::cli
