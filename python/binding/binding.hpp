#ifndef STEPBENCH_PYTHON_BINDING_HPP  // not a pragma, which a precompiled header would defeat
#define STEPBENCH_PYTHON_BINDING_HPP

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <memory>

namespace stepbench::python {

namespace nb = nanobind;

// Each fills in its part of the module stepbench._core.
void bind_errors(nb::module_& module);
void bind_spans(nb::module_& module);
void bind_result(nb::module_& module);
void bind_commands(nb::module_& module);
void bind_loop(nb::module_& module);

/// Makes the calling thread known to Python until it ends, if it is not yet. Its thread-local
/// state, which frameworks are slow to set up, then lasts from one call to the next.
void adopt_thread();

/// Holds the GIL for its scope. It costs a few nanoseconds where the thread has it already.
class HoldGil {
 public:
  HoldGil() {
    if (PyGILState_Check() != 0) return;
    adopt_thread();
    acquired_.emplace();
  }

 private:
  std::optional<nb::gil_scoped_acquire> acquired_;
};

/// An object that C++ may copy and drop on any thread.
using Shared = std::shared_ptr<const nb::object>;

inline Shared share(nb::object object) {
  return {new nb::object{std::move(object)}, [](const nb::object* held) {
            const HoldGil gil;
            delete held;
          }};
}

}  // namespace stepbench::python

#endif
