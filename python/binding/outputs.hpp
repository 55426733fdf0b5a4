#pragma once

#include <vector>

#include "binding.hpp"
#include "stepbench/result/output.hpp"

namespace stepbench::python {

/// Describes the numbers, arrays and texts that stepbench._outputs finds in `value`.
std::vector<OutputPart> output_parts(nb::handle value);

}  // namespace stepbench::python
