#pragma once

#include <memory>
#include <vector>

#include "stepbench/tracers/collect/analyses.hpp"
#include "stepbench/tracers/tracer.hpp"

namespace stepbench {

/// The tracers that gather what `analyses` need in this process: the trace's `activity` and
/// `marks`. Start them last, so that they see no other tracer's set-up.
std::vector<std::shared_ptr<Tracer>> make_collectors(const Analyses& analyses);

}  // namespace stepbench
