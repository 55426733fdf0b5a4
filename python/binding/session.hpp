#pragma once

#include "binding.hpp"
#include "stepbench/harness/registry.hpp"
#include "stepbench/harness/run_options.hpp"

// The C++ side of stepbench._session.Session, which knows the frameworks.
namespace stepbench::python {

/// The profilers of the frameworks that are in use, and the sampler. `own_loop` says that the
/// Python frames now running belong to the steps.
std::vector<std::shared_ptr<Tracer>> tracers_of(const nb::object& session, bool own_loop);

/// Adds the frameworks, notes and findings that the session has gathered.
void explain_with(const nb::object& session, Result& result);

/// A workload from a stepbench._loader.Spec, whose `make` gives a session.
WorkloadSpec workload_spec(const nb::object& spec);

/// A framework's profiler leaves the GPU alone if that is not to be traced, or if the options name
/// a file that only our own tracer can use.
void give_gpu_options(const nb::object& session, const GpuOptions& options);

}  // namespace stepbench::python
