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

#include <cxxabi.h>
#include <unistd.h>

#include <functional>
#include <memory>

namespace stepbench::python {

namespace nb = nanobind;

// Each fills in its part of the module stepbench._core.
void bind_errors(nb::module_& module);
void bind_spans(nb::module_& module);
void bind_call_log(nb::module_& module);
void bind_result(nb::module_& module);
void bind_commands(nb::module_& module);
void bind_suites(nb::module_& module);
void bind_loop(nb::module_& module);
void bind_gpu(nb::module_& module);

/// Lets the core's timeout find and break a step that runs in Python.
void connect_timeouts();

/// As the interpreter exits, it ends a daemon thread that asks for the GIL by unwinding its stack.
/// Our frames would then use Python without the GIL, so the thread sleeps here instead, until the
/// process ends.
template <class Call>
decltype(auto) parked_at_exit(Call&& call) {
  try {
    return call();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

/// For work that takes long or waits for others, during which Python must be able to run.
template <class Work>
auto without_gil(Work work) {
  struct Released {
    PyThreadState* state = PyEval_SaveThread();
    ~Released() {
      parked_at_exit([this] { PyEval_RestoreThread(state); });
    }
  } const released;
  return work();
}

/// Makes the calling thread known to Python until it ends, if it is not yet. Its thread-local
/// state, which frameworks are slow to set up, then lasts from one call to the next.
void adopt_thread();

/// Holds the GIL for its scope. It costs a few nanoseconds where the thread has it already.
class HoldGil {
 public:
  HoldGil() {
    if (PyGILState_Check() != 0) return;
    parked_at_exit([this] {
      adopt_thread();
      before_ = PyGILState_Ensure();
    });
  }
  HoldGil(const HoldGil&) = delete;
  HoldGil& operator=(const HoldGil&) = delete;
  ~HoldGil() {
    if (before_) PyGILState_Release(*before_);
  }

 private:
  std::optional<PyGILState_STATE> before_;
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
