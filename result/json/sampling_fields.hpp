#pragma once

#include "stepbench/result/json/field.hpp"
#include "stepbench/result/sampling.hpp"

namespace stepbench::json {

void fields(Is<LibraryTime> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(called_from);
  STEPBENCH_FIELD(row);
  STEPBENCH_FIELD(self_ns);
}

void fields(Is<FunctionTime> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(file);
  STEPBENCH_FIELD(line);
  STEPBENCH_FIELD(self_ns);
  STEPBENCH_FIELD(total_ns);
  STEPBENCH_FIELD(wait_ns);
}

void fields(Is<Sampling> auto& x, auto&& field) {
  STEPBENCH_FIELD(samples);
  STEPBENCH_FIELD(period_ns);
  STEPBENCH_FIELD(refused);
  STEPBENCH_FIELD(libraries);
  STEPBENCH_FIELD(functions);
}

void fields(Is<CompilingStep> auto& x, auto&& field) {
  STEPBENCH_FIELD(phase);
  STEPBENCH_FIELD(index);
  STEPBENCH_FIELD(compile_ns);
  STEPBENCH_FIELD(name);
}

void fields(Is<GarbageCollection> auto& x, auto&& field) {
  STEPBENCH_FIELD(steps);
  STEPBENCH_FIELD(collections);
  STEPBENCH_FIELD(total_ns);
  STEPBENCH_FIELD(longest_ns);
}

}  // namespace stepbench::json
