#include <fmt/format.h>

#include "python_error.hpp"
#include "session.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/host/span.hpp"

namespace stepbench::python {
namespace {

nb::object checked(PyObject* returned) {
  if (returned == nullptr) throw nb::python_error{};
  return nb::steal(returned);
}

nb::module_ background() { return nb::module_::import_("stepbench._background"); }

// The batches of an iterable, epoch after epoch.
class Batches {
 public:
  explicit Batches(nb::object data) : data_{std::move(data)} {}

  nb::object next() {
    const Span span{"next batch", Category::input};
    nb::object batch = next_in_epoch();
    if (!batch.is_valid()) {
      epoch_ = nb::iter(data_);
      batch = next_in_epoch();
    }
    if (!batch.is_valid()) {
      throw OutOfData(fmt::format(
          "the data ran out after {} batches; give more, or something that can be iterated again",
          format_count(taken_)));
    }
    ++taken_;
    return batch;
  }

 private:
  nb::object next_in_epoch() const {
    if (!epoch_.is_valid()) return {};
    PyObject* batch = PyIter_Next(epoch_.ptr());
    if (batch == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error{};
    return nb::steal(batch);
  }

  nb::object data_;
  nb::object epoch_;
  std::int64_t taken_ = 0;
};

class PythonWorkload final : public Workload {
 public:
  PythonWorkload(Shared spec, Settings parameters)
      : spec_{std::move(spec)}, parameters_{std::move(parameters)} {}

  ~PythonWorkload() override {
    const HoldGil gil;
    try {
      if (live_) live_->session.attr("close")();
    } catch (nb::python_error& error) {
      error.discard_as_unraisable("closing a stepbench session");
    }
    live_.reset();
  }

  void set_up() override {
    in_python([&] {
      const nb::object session = spec_->attr("make")(parameters_);
      const nb::object workload = session.attr("workload");
      live_ = Live{session, workload.attr("step")};
      if (const nb::object data = workload.attr("data"); !data.is_none())
        live_->batches.emplace(data);
      traits_ = {.items_per_step = nb::cast<double>(workload.attr("items_per_step")),
                 .items = nb::cast<std::string>(workload.attr("items")),
                 .bursty = nb::cast<bool>(session.attr("bursty")()),
                 .brings_tracers = static_cast<bool>(nb::bool_{workload.attr("sample")})};
    });
  }

  // Waiting is part of this, since it needs what the step returned.
  void step() override {
    in_python([&] {
      Live& live = *live_;
      const nb::object outcome =
          checked(live.batches ? PyObject_CallOneArg(live.step.ptr(), live.batches->next().ptr())
                               : PyObject_CallNoArgs(live.step.ptr()));
      if (!live.wait.is_valid()) [[unlikely]] {
        live.wait = live.session.attr("choose_wait")(outcome);
      }
      if (!live.wait.is_none()) checked(PyObject_CallOneArg(live.wait.ptr(), outcome.ptr()));
      // A step that runs no bytecode would never notice Ctrl-C.
      if (PyErr_CheckSignals() != 0) throw nb::python_error{};
    });
  }

  void pause() override {
    if (!traits_.bursty) return;
    ahead_s_ = in_python([] { return nb::cast<double>(background().attr("let_settle")()); });
  }

  void resume() override {
    if (!traits_.bursty || !live_->wait.is_valid())
      return;  // the first call is the harness's to time
    in_python([&] {
      background().attr("use_up")(nb::cpp_function([this] { step(); }), ahead_s_,
                                  live_->session.attr("workload").attr("data"));
    });
  }

  Metrics metrics() override {
    return in_python([&] { return nb::cast<Metrics>(live_->session.attr("metrics")()); });
  }

  WorkloadTraits traits() const override { return traits_; }

  void explain(Result& result) override {
    in_python([&] { explain_with(live_->session, result); });
  }

  std::vector<std::shared_ptr<Tracer>> tracers() override {
    return in_python([&] { return tracers_of(live_->session, false); });
  }

 private:
  struct Live {
    nb::object session;
    nb::object step;
    nb::object wait{};  // chosen after the first call; None if there is nothing to wait for
    std::optional<Batches> batches{};
  };

  Shared spec_;
  Settings parameters_;
  std::optional<Live> live_;
  WorkloadTraits traits_;
  double ahead_s_ = 0;  // the work that background threads did after the last turn
};

}  // namespace

WorkloadSpec workload_spec(const nb::object& spec) {
  WorkloadSpec made{.name = nb::cast<std::string>(spec.attr("name"))};
  for (auto& [name, value] : nb::cast<Settings>(spec.attr("defaults"))) {
    made.parameters.push_back({name, std::move(value)});
  }
  made.make = [spec = share(spec)](const Parameters& parameters) {
    return std::make_unique<PythonWorkload>(spec, parameters.values());
  };
  return made;
}

}  // namespace stepbench::python
