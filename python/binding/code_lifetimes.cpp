#include "code_lifetimes.hpp"

#include <Python.h>

#include <array>
#include <atomic>

namespace stepbench::python {
namespace {

// Addresses share these counters. The size is prime, since addresses have regular spacing.
std::array<std::atomic<std::uint32_t>, 4093> generations;
destructor python_frees_code = nullptr;

std::atomic<std::uint32_t>& generation_at(std::uintptr_t address) {
  return generations[address % generations.size()];
}

// The count comes last: whatever was read while the object still existed must go out of date.
void free_code_and_count(PyObject* code) {
  const auto address = reinterpret_cast<std::uintptr_t>(code);
  python_frees_code(code);
  ++generation_at(address);
}

}  // namespace

// PyCode_AddWatcher would do this, but only from Python 3.12 on. The wrapper stays in place, since
// another profiler may have wrapped it in turn.
void watch_code_objects() {
  if (python_frees_code != nullptr) return;
  python_frees_code = PyCode_Type.tp_dealloc;
  PyCode_Type.tp_dealloc = free_code_and_count;
}

std::uint32_t code_generation(std::uintptr_t address) { return generation_at(address); }

}  // namespace stepbench::python
