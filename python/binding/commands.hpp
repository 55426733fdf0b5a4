#pragma once

#include "binding.hpp"
#include "stepbench/harness/workload_request.hpp"

namespace stepbench::python {

/// A stepbench._loader.Spec, with the defaults of its parameters.
ChosenWorkload chosen_workload(const nb::object& spec);

/// Sets the command that starts a worker process.
void start_afresh_with(const std::vector<nb::bytes>& words);

}  // namespace stepbench::python
