#include <bit>
#include <cstdint>

#include "binding.hpp"
#include "stepbench/harness/step_notes.hpp"
#include "stepbench/support/blocking.hpp"
#include "stepbench/tracers/cupti/contexts.hpp"

namespace stepbench::python {

void bind_gpu(nb::module_& module) {
  set_blocking_wrapper([](const Blocking& work) {
    const bool holds_gil = PyGILState_GetThisThreadState() != nullptr && PyGILState_Check() != 0;
    holds_gil ? without_gil(std::cref(work)) : work();
  });
  module.def("use_stream", [](std::uintptr_t handle, int device) {
    use_stream(std::bit_cast<void*>(handle), device);
  });
  module.def("cuda_in_use", [] { return !cuda::Contexts{}.devices().empty(); });
}

}  // namespace stepbench::python
