#pragma once

#include "stepbench/tracers/formats/rules/rules.hpp"
#include "stepbench/tracers/formats/trace_file.hpp"

namespace stepbench::formats {

/// How a trace is to be read: the caller's options, with the rules that they name.
struct Reading {
  explicit Reading(const ReadOptions& given) : options{given}, rules{given.rules_file} {}

  ReadOptions options;
  Rules rules;
};

}  // namespace stepbench::formats
