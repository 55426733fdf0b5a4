#include "stepbench/workloads/math/kernels.hpp"

#include <fmt/format.h>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::math {

extern "C" const Kernels stepbench_kernels_baseline, stepbench_kernels_avx2,
    stepbench_kernels_avx512;

std::vector<InstructionSet> available_instruction_sets() {
#if defined(__x86_64__)
  std::vector<InstructionSet> sets{{"sse2", &stepbench_kernels_baseline}};
#elif defined(__aarch64__)
  std::vector<InstructionSet> sets{{"neon", &stepbench_kernels_baseline}};
#else
  std::vector<InstructionSet> sets{{"portable", &stepbench_kernels_baseline}};
#endif
#ifdef STEPBENCH_WIDE_KERNELS
  // These also check that the operating system saves the wide registers.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return sets;
  sets.push_back({"avx2", &stepbench_kernels_avx2});
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    sets.push_back({"avx512", &stepbench_kernels_avx512});
  }
#endif
  return sets;
}

InstructionSet instruction_set(const std::string& name) {
  const std::vector<InstructionSet> sets = available_instruction_sets();
  if (name == "auto") return sets.back();
  std::vector<std::string> names;
  for (const InstructionSet& set : sets) {
    if (set.name == name) return set;
    names.push_back(set.name);
  }
  throw InputError(
      fmt::format("isa={}: this CPU and build offer only {}", name, join(names, ", ")));
}

Parameter isa_parameter() {
  return {
      "isa", "auto", "Instruction set of the kernels", {"auto", "sse2", "avx2", "avx512", "neon"}};
}

}  // namespace stepbench::math
