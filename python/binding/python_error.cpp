#include "python_error.hpp"

#include "stepbench/support/errors.hpp"

namespace stepbench::python {
namespace {

// These live as long as the module, or as the call that set them.
nb::handle error_type;
nb::handle input_error_type;
nb::handle timeout_type;
nb::handle exception_observer;

class PythonError final : public Error {
 public:
  PythonError(const std::string& message, Shared exception)
      : Error{message}, exception_{std::move(exception)} {}

  const nb::object& exception() const { return *exception_; }

 private:
  Shared exception_;
};

// File names and trace events need not be UTF-8.
nb::object text(std::string_view bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

// Rethrows any exception that is not a stepbench::Error.
nb::object to_python(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const PythonError& error) {
    return error.exception();
  } catch (const InputError& error) {
    return input_error_type(text(error.what()));
  } catch (const Timeout& error) {
    return timeout_type(text(error.what()));
  } catch (const Error& error) {
    return error_type(text(error.what()));
  }
}

// Before Python 3.12, an error in flight may have no exception object yet, or one without its
// traceback.
nb::object exception_of(nb::python_error& error) {
  error.restore();
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return nb::steal(value);
}

void set_error(nb::handle exception) { PyErr_SetObject(exception.type().ptr(), exception.ptr()); }

}  // namespace

std::exception_ptr core_error_of(const nb::object& exception) {
  const auto message =
      nb::cast<std::string>(nb::module_::import_("stepbench._errors").attr("one_line")(exception));
  if (nb::isinstance(exception, input_error_type))
    return std::make_exception_ptr(InputError(message));
  if (nb::isinstance(exception, timeout_type)) return std::make_exception_ptr(Timeout(message));
  return std::make_exception_ptr(PythonError{message, share(exception)});
}

void throw_for_core(nb::python_error& error) {
  const nb::object exception = exception_of(error);
  if (exception_observer.is_valid() && !nb::isinstance(exception, input_error_type))
    exception_observer(exception);
  std::rethrow_exception(core_error_of(exception));
}

void set_exception_observer(nb::handle observer) { exception_observer = observer; }

nb::object deliver(Result result) {
  if (result.complete) return nb::cast(std::move(result));
  const std::exception_ptr thrown = std::exchange(result.exception, nullptr);
  const nb::object exception =
      thrown ? to_python(thrown)
      : result.error.empty()
          ? nb::handle{PyExc_KeyboardInterrupt}()
          : (result.stop_reason == "timeout" ? timeout_type : error_type)(text(result.error));
  // Some exceptions refuse new attributes. Raise those without the partial result.
  if (PyObject_SetAttrString(exception.ptr(), "partial_result",
                             nb::cast(std::move(result)).ptr()) != 0) {
    PyErr_Clear();
  }
  set_error(exception);
  throw nb::python_error{};
}

void bind_errors(nb::module_& module) {
  const nb::module_ errors = nb::module_::import_("stepbench._errors");
  error_type = module.attr("Error") = errors.attr("Error");
  input_error_type = module.attr("InputError") = errors.attr("InputError");
  timeout_type = module.attr("Timeout") = errors.attr("Timeout");
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void*) { set_error(to_python(thrown)); });
}

}  // namespace stepbench::python
