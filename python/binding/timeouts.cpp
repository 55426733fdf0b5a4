#include "frame_reader.hpp"
#include "python_error.hpp"
#include "stepbench/harness/timing/watchdog.hpp"

namespace stepbench::python {
namespace {

InterpreterAccess access_for_this_thread(int signal, const std::function<std::string()>& overdue) {
  return in_python([&] {
    InterpreterAccess access{.stacks = make_frame_reader(false)};
    const nb::object undo =
        nb::module_::import_("stepbench._signals")
            .attr("raise_timeout_on")(signal, nb::cpp_function([overdue] { return overdue(); }));
    if (undo.is_none()) return access;
    access.breaks_steps = {undo.ptr(), [held = share(undo)](void*) {
                             const HoldGil gil;
                             const nb::error_scope pending;
                             Py_XDECREF(PyObject_CallNoArgs(held->ptr()));
                           }};
    return access;
  });
}

}  // namespace

void connect_timeouts() { set_interpreter_access(access_for_this_thread); }

}  // namespace stepbench::python
