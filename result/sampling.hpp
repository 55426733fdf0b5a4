#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stepbench/support/fields.hpp"
#include "stepbench/trace/samples.hpp"

namespace stepbench {

/// A library's part of the time outside ops, over the steps that have a ledger.
struct LibraryTime {
  std::string name{};
  std::string called_from{};
  Category row = Category::other_code;
  Ns self_ns = 0;
  double step_ns = 0;  ///< the same in one mean measured step
};
STEPBENCH_FIELDS(LibraryTime) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(called_from, key);
  STEPBENCH_FIELD(row, key);
  STEPBENCH_FIELD(self_ns, ranked_sum);
  STEPBENCH_FIELD(step_ns, per_step);
}

/// The time outside ops and input during which a Python function was running, with the compiled
/// code that it called.
struct FunctionTime {
  std::string name{};
  std::string file{};
  std::int64_t line = 0;
  Ns self_ns = 0;      ///< as the innermost Python function
  Ns total_ns = 0;     ///< anywhere on the stack
  Ns wait_ns = 0;      ///< the part of `self_ns` in which the thread was blocked
  double step_ns = 0;  ///< `self_ns` in one mean measured step
};
STEPBENCH_FIELDS(FunctionTime) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(file, key);
  STEPBENCH_FIELD(line, key);
  STEPBENCH_FIELD(self_ns, ranked_sum);
  STEPBENCH_FIELD(total_ns, sum);
  STEPBENCH_FIELD(wait_ns, sum);
  STEPBENCH_FIELD(step_ns, per_step);
}

/// What the sampler found in the time outside ops. Each list has the most self time first.
struct Sampling {
  std::int64_t samples = 0;  ///< of compiled code, that fell in that time
  Ns period_ns = 0;
  std::string refused{};  ///< why the kernel gave no samples; else empty
  std::vector<LibraryTime> libraries{};
  std::vector<FunctionTime> functions{};
};
STEPBENCH_FIELDS(Sampling) {
  STEPBENCH_FIELD(samples, sum);
  STEPBENCH_FIELD(period_ns, first);
  STEPBENCH_FIELD(refused, first_set);
  STEPBENCH_FIELD(libraries, each);
  STEPBENCH_FIELD(functions, each);
}

/// A step in which something was compiled, traced or loaded.
struct CompilingStep {
  std::string phase{};
  std::int64_t index = 0;  ///< within the phase
  Ns compile_ns = 0;
  std::string name{};  ///< of the longest such event
};
STEPBENCH_FIELDS(CompilingStep) {
  STEPBENCH_FIELD(phase, first);
  STEPBENCH_FIELD(index, first);
  STEPBENCH_FIELD(compile_ns, first);
  STEPBENCH_FIELD(name, first);
}

/// Python's cyclic garbage collector, over the measured steps that were recorded.
struct GarbageCollection {
  std::int64_t steps = 0;
  std::int64_t collections = 0;
  Ns total_ns = 0;
  Ns longest_ns = 0;
};
STEPBENCH_FIELDS(GarbageCollection) {
  STEPBENCH_FIELD(steps, sum);
  STEPBENCH_FIELD(collections, sum);
  STEPBENCH_FIELD(total_ns, sum);
  STEPBENCH_FIELD(longest_ns, most);
}

}  // namespace stepbench
