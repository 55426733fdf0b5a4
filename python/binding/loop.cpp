#include "completion.hpp"
#include "keywords.hpp"
#include "python_error.hpp"
#include "session.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/loop/loop_option_list.hpp"
#include "stepbench/harness/loop/loop_profiler.hpp"
#include "stepbench/harness/recovery/recover.hpp"
#include "stepbench/report/own_files.hpp"
#include "stepbench/report/run_folder.hpp"

namespace stepbench::python {
namespace {

// Without a folder, the loop was asked to write nothing, not even after a crash.
class PythonLoop {
 public:
  PythonLoop(const nb::object& session, std::string name,
             std::optional<std::pair<std::int64_t, std::int64_t>> window, const nb::dict& keywords,
             RunFolder* folder)
      : session_{session}, complete_{session, false} {
    const Shared held = share(session);
    auto options = read_keywords<LoopOptions>(keywords);
    options.journal = folder != nullptr ? folder->journal(name) : &unsaved_.emplace(nullptr, name);
    options.name = std::move(name);
    if (window) options.window = {window->first, window->second};
    options.tracers = [held] { return in_python([&] { return tracers_of(*held, true); }); };
    options.explain = [held](Result& result) { in_python([&] { explain_with(*held, result); }); };
    options.queued_work = [this] { return in_python([&] { return complete_.queued_work(); }); };
    options.wait = [this] { in_python([&] { complete_.wait(); }); };
    give_gpu_options(session, options.gpu);
    waits_for_gpu_ = options.gpu.wait;
    profiler_.emplace(std::move(options));
  }

  LoopProfiler* operator->() { return &*profiler_; }

  // The first outcome is looked at before the pace is chosen, since it may be what needs a wait.
  void step(nb::handle outcome) {
    parked_at_exit([&] {
      if (!std::exchange(stepped_, true)) complete_.queue(outcome);
      const bool waits = !profiler_->runs_ahead() &&
                         (waits_for_gpu_ || nb::cast<bool>(session_.attr("waits_anyway")()));
      waits ? complete_(outcome) : complete_.queue(outcome);
    });
    profiler_->step();
  }

 private:
  nb::object session_;
  Completion complete_;
  bool waits_for_gpu_ = true;
  bool stepped_ = false;
  std::optional<Journal> unsaved_;
  std::optional<LoopProfiler> profiler_;
};

// One call does it all far from the window, where each call costs microseconds in cold caches.
bool step_if_untimed(PythonLoop& loop) {
  if (loop->paused() || loop->timing()) return false;
  loop->step();
  return true;
}

Result finish_loop(PythonLoop& loop, const nb::object& error) {
  Result result = loop->finish(error.is_none() ? nullptr : core_error_of(error));
  result.exception = nullptr;  // it would keep the frames of the user's loop alive
  return result;
}

// With `inside`, it is a new folder in `out`.
void make_folder(RunFolder* place, const std::optional<std::filesystem::path>& out,
                 std::string_view name, bool overwrite, bool inside) {
  const auto own = rank_folder(out, name);
  const std::filesystem::path path = own.value_or(out.value_or("runs"));
  if ((own || out) && !inside) {
    new (place) RunFolder{path, overwrite};
  } else {
    new (place) RunFolder{path, name};
  }
}

}  // namespace

void bind_loop(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<PythonLoop>(module, "Loop")
      .def(nb::init<const nb::object&, std::string,
                    std::optional<std::pair<std::int64_t, std::int64_t>>, const nb::dict&,
                    RunFolder*>(),
           "session"_a, "name"_a, "window"_a.none(), "options"_a, "folder"_a.none(),
           nb::keep_alive<1, 6>())
      .def("expect_steps", [](PythonLoop& loop, std::int64_t total) { loop->expect_steps(total); })
      .def("resume", [](PythonLoop& loop) { loop->resume(); })
      .def("pause", [](PythonLoop& loop) { loop->pause(); })
      .def("discard", [](PythonLoop& loop) { loop->discard(); })
      .def("step", &PythonLoop::step, nb::arg().none())
      .def("step_if_untimed", &step_if_untimed)
      .def("finish", &finish_loop, nb::arg().none())
      .def_prop_ro("paused", [](PythonLoop& loop) { return loop->paused(); })
      .def_prop_ro("timing", [](PythonLoop& loop) { return loop->timing(); })
      .def_prop_ro("runs_ahead", [](PythonLoop& loop) { return loop->runs_ahead(); })
      .def_prop_ro("window_closed", [](PythonLoop& loop) { return loop->window_closed(); });
  nb::class_<Completion>(module, "Completion")
      .def(
          "__call__",
          [](Completion& complete, nb::handle outcome) {
            parked_at_exit([&] { complete(outcome); });
          },
          nb::arg().none());
  module.def("has_run", [](const std::filesystem::path& out, std::string_view name) {
    const std::filesystem::path folder = rank_folder(out, name).value_or(out);
    return holds_a_run(folder) || !journals_in(folder).empty();
  });
  nb::class_<RunFolder>(module, "RunFolder")
      .def("__init__", &make_folder, "out"_a.none(), "name"_a, "overwrite"_a, "inside"_a = false)
      .def("save", [](RunFolder& folder,
                      const Result& result) { without_gil([&] { folder.save(result); }); })
      .def("keep_earlier_run", &RunFolder::keep_earlier_run)
      .def_prop_ro("path", &RunFolder::path);
}

}  // namespace stepbench::python
