#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Applies every rule to a result that is otherwise complete. Keeps the findings that are there
/// already, in place of a rule's with the same code, and orders them all by time at stake.
void add_findings(Result& result);

/// Null where the result has none with that code.
const Finding* find_finding(const Result& result, std::string_view code);

}  // namespace stepbench
