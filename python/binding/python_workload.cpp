#include <fmt/format.h>

#include <algorithm>

#include "completion.hpp"
#include "fetching.hpp"
#include "outputs.hpp"
#include "python_error.hpp"
#include "session.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/support/forks.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::python {
namespace {

nb::object checked(PyObject* returned) {
  if (returned == nullptr) throw nb::python_error{};
  return nb::steal(returned);
}

// A step has forked, and the child has come back from it. It ends as a script would.
[[noreturn]] void exit_child(bool raised) {
  if (raised) PyErr_Print();  // for SystemExit, this exits with its status
  Py_Exit(raised ? 1 : 0);
}

nb::module_ background() { return nb::module_::import_("stepbench._background"); }

// The batches of an iterable, epoch after epoch.
class Batches {
 public:
  explicit Batches(nb::object data) : data_{std::move(data)} {}

  nb::object next() {
    const Fetching fetching;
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
    PyObject* batch = parked_at_exit([this] { return PyIter_Next(epoch_.ptr()); });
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
      if (live_) parked_at_exit([this] { live_->session.attr("close")(); });
    } catch (nb::python_error& error) {
      error.discard_as_unraisable("closing a stepbench session");
    }
    live_.reset();
  }

  void use_gpu_options(const GpuOptions& options) override { gpu_ = options; }

  void set_up() override {
    in_python([&] {
      const nb::object session = spec_->attr("make")(parameters_);
      give_gpu_options(session, gpu_);
      const nb::object workload = session.attr("workload");
      live_.emplace(
          Live{session, workload.attr("step"), workload.attr("reset"), Completion{session, true}});
      if (const nb::object data = workload.attr("data"); !data.is_none())
        live_->batches.emplace(data);
      traits_ = {.items_per_step = nb::cast<double>(workload.attr("items_per_step")),
                 .items = nb::cast<std::string>(workload.attr("items")),
                 .bursty = nb::cast<bool>(session.attr("bursty")()),
                 .brings_tracers = static_cast<bool>(nb::bool_{workload.attr("sample")})};
    });
  }

  void reset() override {
    if (live_->reset.is_none()) return Workload::reset();
    in_python([&] { live_->session.attr("reset")(); });
  }

  // Waiting is part of this, since it needs what the step returned.
  void step() override {
    in_python([&] { call(live_->batches ? live_->batches->next() : nb::object{}); });
  }

  void queue_step() override {
    in_python([&] { call(live_->batches ? live_->batches->next() : nb::object{}, Until::queued); });
    queued_ = true;
  }

  void wait() override {
    if (std::exchange(queued_, false)) in_python([&] { live_->complete.wait(); });
  }

  QueuedWork queued_work() override {
    return in_python([&] { return live_->complete.queued_work(); });
  }

  // The second call gets the first one's batch again, so that their outputs can be compared.
  Output step_with_output() override {
    return in_python([&] {
      Live& live = *live_;
      Output output;
      nb::object batch = std::exchange(live.first_batch, {});
      if (live.batches && !batch.is_valid()) {
        batch = live.batches->next();
        output.input = output_parts(batch);
        // A copy, since a step may change its batch.
        const nb::object copy = nb::module_::import_("stepbench._outputs").attr("copy_of")(batch);
        if (!copy.is_none()) live.first_batch = copy;
      }
      output.parts = output_parts(call(std::move(batch), Until::output));
      return output;
    });
  }

  void pause() override {
    in_python([&] {
      if (traits_.bursty) ahead_s_ = nb::cast<double>(background().attr("let_settle")());
      live_->session.attr("pause")();
    });
  }

  void resume() override {
    in_python([&] {
      live_->session.attr("resume")();
      if (!traits_.bursty || !called_) return;
      const auto untimed_step = [this] {
        reset();
        step();
      };
      background().attr("use_up")(nb::cpp_function(untimed_step), ahead_s_,
                                  live_->session.attr("workload").attr("data"),
                                  current_job().has_value());
    });
  }

  std::optional<std::vector<Buffer>> buffers() override {
    return in_python([&] {
      std::vector<Buffer> buffers;
      using Found = std::vector<std::pair<std::uintptr_t, std::size_t>>;
      for (const auto& [address, bytes] : nb::cast<Found>(live_->session.attr("buffers")()))
        buffers.push_back({address, bytes});
      return buffers;
    });
  }

  bool largest_across_ranks(std::span<double> values) override {
    return in_python([&] {
      const auto largest = nb::cast<std::optional<std::vector<double>>>(live_->session.attr(
          "largest_across_ranks")(std::vector<double>(values.begin(), values.end())));
      if (largest) std::ranges::copy(*largest, values.begin());
      return largest.has_value();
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
    nb::object reset;
    Completion complete;
    std::optional<Batches> batches{};
    nb::object first_batch{};
  };

  enum class Until : std::uint8_t { queued, complete, output };

  bool may_wait() { return gpu_.wait || nb::cast<bool>(live_->session.attr("waits_anyway")()); }

  // `batch` is empty for a step that takes none.
  nb::object call(nb::object batch, Until until = Until::complete) {
    PyObject* step = live_->step.ptr();
    PyObject* returned = parked_at_exit([&] {
      return batch.is_valid() ? PyObject_CallOneArg(step, batch.ptr()) : PyObject_CallNoArgs(step);
    });
    if (home_.forked()) exit_child(returned == nullptr);
    nb::object outcome = checked(returned);
    batch.reset();
    called_ = true;
    if (PyGen_CheckExact(outcome.ptr()) || PyAsyncGen_CheckExact(outcome.ptr())) {
      const nb::object complete = nb::cast(&live_->complete, nb::rv_policy::reference);
      outcome = parked_at_exit([&] {
        return live_->session.attr("generation")
            .attr("run")(outcome, complete, until == Until::output, gpu_.wait);
      });
    }
    until == Until::queued || !may_wait() ? live_->complete.queue(outcome)
                                          : live_->complete(outcome);
    // A step that runs no bytecode would never notice Ctrl-C.
    if (PyErr_CheckSignals() != 0) throw nb::python_error{};
    return outcome;
  }

  HomeProcess home_;
  Shared spec_;
  Settings parameters_;
  std::optional<Live> live_;
  WorkloadTraits traits_;
  GpuOptions gpu_;
  bool called_ = false;
  bool queued_ = false;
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
