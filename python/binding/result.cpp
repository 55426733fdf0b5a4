#include <sstream>

#include "binding.hpp"
#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/report/html/html.hpp"
#include "stepbench/report/run_folder.hpp"
#include "stepbench/report/terminal/terminal.hpp"
#include "stepbench/result/json/result_json.hpp"

namespace stepbench::python {
namespace {

template <class Write>
std::string written(Write write) {
  std::ostringstream out;
  write(out);
  return std::move(out).str();
}

std::string to_json(const Result& result) {
  return written([&](std::ostream& out) { write_json(result, out); });
}

std::string to_html(const Result& result) {
  return written([&](std::ostream& out) { write_html(result, out); });
}

// In a frame, the page's styles and scripts cannot touch the notebook's.
nb::str in_notebook(const Result& result) {
  const std::string page =
      written([&](std::ostream& out) { write_html(result, out, {.max_events = 20'000}); });
  return nb::
      str(R"(<iframe sandbox="allow-scripts" style="width:100%;height:48em;border:0" srcdoc="{}"></iframe>)")
          .format(nb::module_::import_("html").attr("escape")(page));
}

std::string to_text(const Result& result) {
  std::string text = written([&](std::ostream& out) { out << result; });
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

void bind_result(nb::module_& module) {
  using namespace nb::literals;
  using Released = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Result>(module, "Result",
                     "Everything that one measurement found. Print it for the report.")
      .def_ro("name", &Result::name)
      .def_ro("samples_ns", &Result::samples_ns)
      .def_prop_ro("median_ns",
                   [](const Result& result) {
                     return result.stats.n > 0 ? std::optional{result.stats.median_ns}
                                               : std::nullopt;
                   })
      .def("to_json", &to_json, "The text of result.json.")
      .def(
          "to_dict",
          [](const Result& result) {
            return nb::module_::import_("json").attr("loads")(to_json(result));
          },
          "The contents of result.json.")
      .def("save", &save, "folder"_a, "overwrite"_a = false, Released{},
           "Writes a run folder. Refuses to replace an earlier run, unless `overwrite`.")
      .def("to_html", &to_html, "The text of report.html.")
      .def("_repr_html_", &in_notebook)
      .def("__repr__", &to_text);
  module.def("load", &load, "path"_a, Released{},
             "Reads a run folder's result, without its trace.");
}

}  // namespace stepbench::python
