#include "completion.hpp"
#include "keywords.hpp"
#include "python_error.hpp"
#include "session.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/loop/loop_option_list.hpp"
#include "stepbench/harness/loop/loop_profiler.hpp"
#include "stepbench/report/run_folder.hpp"

namespace stepbench::python {
namespace {

void make_loop(LoopProfiler* place, const nb::object& session, std::string name,
               std::optional<std::pair<std::int64_t, std::int64_t>> window,
               const nb::dict& keywords) {
  const Shared held = share(session);
  auto options = read_keywords<LoopOptions>(keywords);
  options.name = std::move(name);
  if (window) options.window = {window->first, window->second};
  options.tracers = [held] { return in_python([&] { return tracers_of(*held, true); }); };
  options.explain = [held](Result& result) { in_python([&] { explain_with(*held, result); }); };
  new (place) LoopProfiler{std::move(options)};
}

void make_folder(RunFolder* place, const std::optional<std::filesystem::path>& out,
                 std::string_view name, bool overwrite) {
  const auto own = rank_folder(out, name);
  if (own || out) {
    new (place) RunFolder{own ? *own : *out, overwrite};
  } else {
    new (place) RunFolder{"runs", name};
  }
}

}  // namespace

void bind_loop(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<LoopProfiler>(module, "Loop")
      .def("__init__", &make_loop, "session"_a, "name"_a, "window"_a.none(), "options"_a)
      .def("expect_steps", &LoopProfiler::expect_steps)
      .def("resume", &LoopProfiler::resume)
      .def("pause", &LoopProfiler::pause)
      .def("discard", &LoopProfiler::discard)
      .def("step", &LoopProfiler::step)
      .def("finish", &LoopProfiler::finish)
      .def_prop_ro("paused", &LoopProfiler::paused)
      .def_prop_ro("timing", &LoopProfiler::timing)
      .def_prop_ro("window_closed", &LoopProfiler::window_closed);
  nb::class_<Completion>(module, "Completion")
      .def(nb::init<nb::object, bool>())
      .def("__call__", &Completion::operator(), nb::arg().none());
  nb::class_<RunFolder>(module, "RunFolder")
      .def("__init__", &make_folder, "out"_a.none(), "name"_a, "overwrite"_a)
      .def("save", &RunFolder::save, nb::call_guard<nb::gil_scoped_release>{})
      .def_prop_ro("path", &RunFolder::path);
}

}  // namespace stepbench::python
