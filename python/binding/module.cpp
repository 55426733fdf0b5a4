#include "binding.hpp"
#include "stepbench/support/version.hpp"

namespace {

class AdoptedThread {
 public:
  ~AdoptedThread() {
    stepbench::python::parked_at_exit([this] { PyEval_RestoreThread(state_); });
    PyGILState_Release(before_);
  }

 private:
  PyGILState_STATE before_ = PyGILState_Ensure();
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace

void stepbench::python::adopt_thread() {
  if (PyGILState_GetThisThreadState() == nullptr) thread_local const AdoptedThread adopted;
}

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature
  using namespace stepbench::python;
  nb::set_leak_warnings(false);  // frameworks keep users' objects, and so ours, until exit
  module.attr("version") = stepbench::version();
  bind_errors(module);
  bind_spans(module);
  bind_call_log(module);
  bind_result(module);
  bind_commands(module);
  bind_suites(module);
  bind_loop(module);
  bind_gpu(module);
  connect_timeouts();
}
