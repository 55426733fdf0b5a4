#include "binding.hpp"
#include "stepbench/support/version.hpp"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature
  using namespace stepbench::python;
  nb::set_leak_warnings(false);  // frameworks keep users' objects, and so ours, until exit
  module.attr("version") = stepbench::version();
  bind_errors(module);
  bind_spans(module);
  bind_result(module);
  bind_commands(module);
  bind_loop(module);
}
