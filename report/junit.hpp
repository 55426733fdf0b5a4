#pragma once

#include <iosfwd>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// JUnit XML, with a test case for each benchmark. One that is slower than the gate allows is a
/// failure, one that failed is an error, and one that only one side has is skipped.
void write_junit(const Result& result, std::ostream& out);

}  // namespace stepbench
