#include <ostream>

#include "binding.hpp"
#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/report/html/html.hpp"
#include "stepbench/report/junit.hpp"
#include "stepbench/report/markdown.hpp"
#include "stepbench/report/run_folder.hpp"
#include "stepbench/report/terminal/terminal.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/support/text_stream.hpp"
#include "stepbench/tracers/collect/quiet_frees.hpp"

namespace stepbench::python {
namespace {

std::string to_json(const Result& result) {
  return text_written_by([&](std::ostream& out) { write_json(result, out); });
}

std::string to_html(Result result) {
  make_public(result);  // it may have been loaded from an earlier release's file
  return text_written_by([&](std::ostream& out) { write_html(result, out); });
}

template <void (*Write)(const Result&, std::ostream&)>
std::string public_text(Result result) {
  make_public(result);
  return text_written_by([&](std::ostream& out) { Write(result, out); });
}

// In a frame, the page's styles and scripts cannot touch the notebook's.
nb::str in_notebook(Result result) {
  make_public(result);
  const QuietFrees quiet;
  const std::string page =
      text_written_by([&](std::ostream& out) { write_html(result, out, {.max_events = 20'000}); });
  return nb::
      str(R"(<iframe sandbox="allow-scripts" style="width:100%;height:48em;border:0" srcdoc="{}"></iframe>)")
          .format(nb::module_::import_("html").attr("escape")(page));
}

std::string to_text(const Result& result) {
  std::string text = text_written_by([&](std::ostream& out) { out << result; });
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

void bind_result(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Result>(module, "Result",
                     "Everything that one measurement found. Print it for the report.")
      .def_ro("name", &Result::name)
      .def_ro("samples_ns", &Result::samples_ns)
      .def_prop_ro("median_ns",
                   [](const Result& result) {
                     return result.stats.n > 0 ? std::optional{result.stats.median_ns}
                                               : std::nullopt;
                   })
      .def(
          "report",
          [](const Result& result, bool detail) {
            return text_written_by(
                [&](std::ostream& out) { print(result, out, {.detail = detail}); });
          },
          "detail"_a = false, "The report as text. With `detail`, every table is whole.")
      .def_prop_ro(
          "what_if",
          [](const nb::object& self) -> nb::object { return self.attr("to_dict")()["what_if"]; },
          "The predictions, each as in result.json.")
      .def("to_json", &to_json, "The text of result.json.")
      .def(
          "to_dict",
          [](const Result& result) {
            const QuietFrees quiet;
            return parked_at_exit(
                [&] { return nb::module_::import_("json").attr("loads")(to_json(result)); });
          },
          "The contents of result.json.")
      .def(
          "save",
          [](const Result& result, const std::filesystem::path& folder, bool overwrite) {
            without_gil([&] { save(result, folder, overwrite); });
          },
          "folder"_a, "overwrite"_a = false,
          "Writes a run folder. Refuses to replace an earlier run, unless `overwrite`.")
      .def("to_markdown", &public_text<write_markdown>, "Tables for a pull request.")
      .def("to_junit", &public_text<write_junit>, "JUnit XML, with a test for each benchmark.")
      .def("to_html", &to_html, "The text of report.html.")
      .def("_repr_html_", &in_notebook)
      .def("__repr__", &to_text);
  module.def(
      "load",
      [](const std::filesystem::path& path) { return without_gil([&] { return load(path); }); },
      "path"_a, "Reads a run folder's result, without its trace.");
}

}  // namespace stepbench::python
