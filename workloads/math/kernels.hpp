#pragma once

#include <string>
#include <vector>

#include "stepbench/harness/parameters.hpp"
#include "stepbench/workloads/math/kernel_table.hpp"

namespace stepbench::math {

struct InstructionSet {
  std::string name;
  const Kernels* kernels;
};

/// The sets of kernels that this CPU can run, the fastest last.
std::vector<InstructionSet> available_instruction_sets();

/// The set of that name, or the fastest for "auto". Throws InputError if this CPU lacks it.
InstructionSet instruction_set(const std::string& name);

/// The `isa` parameter of the built-in workloads.
Parameter isa_parameter();

}  // namespace stepbench::math
