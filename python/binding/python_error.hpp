#pragma once

#include "binding.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench::python {

/// Throws what the core understands: InputError for the package's own, and otherwise an Error of
/// one line, which turns back into the very same exception when it reaches Python.
[[noreturn]] void throw_for_core(nb::python_error& error);

/// The same for an exception that has been caught in Python, but without showing it.
std::exception_ptr core_error_of(const nb::object& exception);

/// Runs code that calls into Python, on behalf of the core and from any thread.
template <class Call>
auto in_python(Call&& call) {
  const HoldGil gil;
  try {
    return parked_at_exit(call);
  } catch (nb::python_error& error) {
    throw_for_core(error);
  }
}

/// Sets a function that is shown each of the user's exceptions, as `bench` shows tracebacks.
void set_exception_observer(nb::handle observer);

/// The result as a Python object. If it is incomplete, raises the cause instead, with the result as
/// the exception's `partial_result`.
nb::object deliver(Result result);

}  // namespace stepbench::python
