#include "call_log.hpp"

#include <nanobind/stl/shared_ptr.h>

#include <algorithm>
#include <array>

#include "python_error.hpp"
#include "stepbench/trace/user_code.hpp"
#include "stepbench/tracers/collect/quiet_frees.hpp"

namespace stepbench::python {
namespace {

_PyFrameEvalFunction frame_evaluator() {
  return _PyInterpreterState_GetEvalFrameFunc(PyInterpreterState_Get());
}

// The calls that TimedCalls saw, in order of their ends. The GIL guards it.
struct CallLog {
  struct Call {
    Ns start_ns;
    Ns end_ns;
    std::int32_t site;
    pid_t thread;
  };
  static constexpr std::size_t most_calls = 2'000'000;

  void add(std::int32_t site, Ns start_ns) {
    thread_local const pid_t thread = gettid();
    if (calls.size() < most_calls) {
      calls.push_back({start_ns, now_ns(), site, thread});
    } else {
      ++dropped;
    }
  }

  // Each site's time without the calls within it. Empties the log.
  std::map<std::int32_t, Ns> take_self_times() {
    std::map<std::int32_t, Ns> times;
    std::vector<const Call*> ended;
    for (const Call& call : calls) {
      Ns& time_ns = times[call.site] += call.end_ns - call.start_ns;
      for (; !ended.empty() && ended.back()->start_ns >= call.start_ns; ended.pop_back())
        time_ns -= ended.back()->end_ns - ended.back()->start_ns;
      ended.push_back(&call);
    }
    calls.clear();
    return times;
  }

  std::vector<Call> calls;
  std::int64_t dropped = 0;
  _PyFrameEvalFunction usual_evaluator = frame_evaluator();
};

// Stands in for a function or a method. It adds no Python frame, which torch.compile would compile.
class TimedCall {
 public:
  // `site` is a number, or a function of the call's arguments that gives one. `known` holds such
  // answers by the id of the first argument. A negative site is not recorded.
  TimedCall(std::shared_ptr<CallLog> log, nb::object function, nb::object site, nb::dict known)
      : log_{std::move(log)},
        function_{std::move(function)},
        site_{std::move(site)},
        known_{std::move(known)} {}

  const nb::object& function() const { return function_; }

  // torch.compile brings its own evaluator, and its guards must find the method that they know.
  bool stands_aside() const { return frame_evaluator() != log_->usual_evaluator; }

  nb::object call(const nb::args& arguments, const nb::kwargs& keywords) {
    return parked_at_exit([&] {
      const std::int32_t site = site_of(arguments, keywords);
      const Ns start_ns = now_ns();
      PyObject* outcome = PyObject_Call(function_.ptr(), arguments.ptr(), keywords.ptr());
      if (site >= 0) log_->add(site, start_ns);
      if (outcome == nullptr) throw nb::python_error();
      return nb::steal(outcome);
    });
  }

 private:
  std::int32_t site_of(const nb::args& arguments, const nb::kwargs& keywords) {
    if (PyLong_Check(site_.ptr())) return nb::cast<std::int32_t>(site_);
    if (arguments.empty()) return -1;
    const nb::object id = nb::steal(PyLong_FromVoidPtr(arguments[0].ptr()));
    PyObject* site = PyDict_GetItem(known_.ptr(), id.ptr());
    return nb::cast<std::int32_t>(site != nullptr ? nb::borrow(site) : site_(arguments, keywords));
  }

  std::shared_ptr<CallLog> log_;
  nb::object function_;
  nb::object site_;
  nb::dict known_;
};

nb::object bind_timed_call(nb::handle self, nb::handle instance, nb::handle owner) {
  const TimedCall& timed = nb::cast<const TimedCall&>(self);
  if (instance.is_none() || timed.stands_aside())
    return timed.function().attr("__get__")(instance, owner);
  return nb::steal(PyMethod_New(self.ptr(), instance.ptr()));
}

class CallTracer final : public Tracer {
 public:
  explicit CallTracer(const nb::object& probes) : probes_{share(probes)} {}

  std::string name() const override { return "the layer hooks"; }

  Calibration calibration() override {
    return in_python([&] {
      const nb::object made = probes_->attr("calibration")();
      return Calibration{std::make_shared<CallTracer>(made[0]),
                         {[held = share(made[1])] { in_python([&] { (*held)(); }); }}};
    });
  }

  void start() override {
    const QuietFrees quiet;
    in_python([&] { probes_->attr("start")(); });
  }

  void stop(Trace& trace) override {
    const QuietFrees quiet;
    in_python([&] {
      std::vector<Event> sites;
      for (const nb::handle site : probes_->attr("stop")()) sites.push_back(event_for(site, trace));
      CallLog& log = nb::cast<CallLog&>(probes_->attr("log"));
      const pid_t steps_thread = gettid();
      // Of two calls with the same times, the outer must come first.
      for (auto call = log.calls.rbegin(); call != log.calls.rend(); ++call) {
        Event event = sites.at(call->site);
        if (event.category == Category::input && call->thread != steps_thread) continue;
        event.start_ns = call->start_ns;
        event.end_ns = call->end_ns;
        event.track = trace.thread_track(call->thread);
        trace.events.push_back(event);
      }
      if (log.dropped > 0) trace.quality["dropped_layer_calls"] += log.dropped;
      log = {};
    });
  }

 private:
  // From a stepbench._probes.Site.
  static Event event_for(nb::handle site, Trace& trace) {
    const auto text = [&](const char* part) { return nb::cast<std::string>(site.attr(part)); };
    Event event{.name = trace.names.intern(text("name")),
                .category = *category_named(text("category"))};
    OpDetail detail{trace.names.intern(text("shapes")), trace.names.intern("")};
    if (!text("holds").empty()) detail.scope = trace.names.intern(text("holds"));
    if (const auto line = nb::cast<std::int64_t>(site.attr("line")); line > 0)
      detail.stack = trace.stacks.add_stack(
          std::array{trace.stacks.add_frame({text("function"), text("file"), line})});
    if (event.category == Category::input || trace.details.size() >= max_op_details) return event;
    trace.details.push_back(detail);
    event.set_detail(static_cast<DetailId>(trace.details.size()));
    return event;
  }

  Shared probes_;
};

}  // namespace

std::shared_ptr<Tracer> call_tracer(const nb::object& probes) {
  return std::make_shared<CallTracer>(probes);
}

void bind_call_log(nb::module_& module) {
  nb::class_<CallLog>(module, "CallLog")
      .def(nb::init<>())
      .def("take_self_times", &CallLog::take_self_times);
  nb::class_<TimedCall>(module, "TimedCall")
      .def(nb::init<std::shared_ptr<CallLog>, nb::object, nb::object, nb::dict>())
      .def("__call__", &TimedCall::call)
      .def("__get__", &bind_timed_call, nb::arg().none(), nb::arg().none() = nb::none())
      .def_prop_ro("__wrapped__", &TimedCall::function)
      .def("__getattr__", [](const TimedCall& timed,
                             const nb::str& name) { return nb::getattr(timed.function(), name); })
      // A copy or a pickle is that of the function itself.
      .def("__reduce__", [](const TimedCall& timed) {
        return nb::make_tuple(nb::module_::import_("operator").attr("getitem"),
                              nb::make_tuple(nb::make_tuple(timed.function()), 0));
      });
  module.def("is_installed_file", &is_installed_file);
}

}  // namespace stepbench::python
