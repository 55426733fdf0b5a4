#pragma once

#include <memory>

#include "binding.hpp"
#include "stepbench/tracers/tracer.hpp"

namespace stepbench::python {

/// A tracer for a stepbench._probes.Probes, which times calls of layers and input stages.
std::shared_ptr<Tracer> call_tracer(const nb::object& probes);

}  // namespace stepbench::python
