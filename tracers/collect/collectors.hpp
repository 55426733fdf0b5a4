#pragma once

#include <memory>
#include <vector>

#include "stepbench/trace/analyses.hpp"
#include "stepbench/tracers/tracer.hpp"

namespace stepbench {

/// The tracers that gather what `analyses` need in this process: the trace's `activity` and
/// `marks`. Start them last, so that they see no other tracer's set-up.
std::vector<std::shared_ptr<Tracer>> make_collectors(const Analyses& analyses);

/// Adds to a traced pass's tracers those that `analyses` need.
void add_collectors(const Analyses& analyses, std::vector<std::shared_ptr<Tracer>>& tracers);

}  // namespace stepbench
