#pragma once

#include <concepts>
#include <type_traits>

#include "stepbench/harness/sampling/sampling.hpp"

namespace stepbench::json {

template <class T, class Plain>
concept Holds = std::same_as<std::remove_const_t<T>, Plain>;

void fields(Holds<LibraryTime> auto& x, auto&& field) {
  field("name", x.name);
  field("called_from", x.called_from);
  field("row", x.row);
  field("self_ns", x.self_ns);
}

void fields(Holds<FunctionTime> auto& x, auto&& field) {
  field("name", x.name);
  field("file", x.file);
  field("line", x.line);
  field("self_ns", x.self_ns);
  field("total_ns", x.total_ns);
  field("wait_ns", x.wait_ns);
}

void fields(Holds<Sampling> auto& x, auto&& field) {
  field("samples", x.samples);
  field("period_ns", x.period_ns);
  field("refused", x.refused);
  field("libraries", x.libraries);
  field("functions", x.functions);
}

void fields(Holds<CompilingStep> auto& x, auto&& field) {
  field("phase", x.phase);
  field("index", x.index);
  field("compile_ns", x.compile_ns);
  field("name", x.name);
}

void fields(Holds<GarbageCollection> auto& x, auto&& field) {
  field("steps", x.steps);
  field("collections", x.collections);
  field("total_ns", x.total_ns);
  field("longest_ns", x.longest_ns);
}

}  // namespace stepbench::json
