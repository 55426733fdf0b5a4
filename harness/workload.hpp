#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <cstdint>
#include <optional>
#include <span>
#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/step_notes.hpp"
#include "stepbench/harness/step_outcome.hpp"
#include "stepbench/result/result.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/tracer.hpp"

namespace stepbench {

/// What a workload says about itself once it is set up.
struct WorkloadTraits {
  double items_per_step = 1;
  std::string items = "steps";       ///< the unit of throughput, in the plural
  std::vector<std::string> notes{};  ///< shown with every result, such as that data is synthetic
  /// Its cost comes in bursts, as an input pipeline's stalls do, so comparisons go by the mean.
  bool bursty = false;
  /// Set it if `tracers` will return any. Context switches are then recorded only in the traced
  /// pass, which disturbs the measured steps less.
  bool brings_tracers = false;
};

/// A block of memory that a step works on.
struct Buffer {
  std::uintptr_t address = 0;
  std::size_t bytes = 0;
};

/// What a workload knows about the work that its step leaves queued.
struct QueuedWork {
  /// Only `Workload::wait` can tell when it is complete.
  bool needs_wait = false;
  /// It is on an accelerator that the harness cannot follow through CUDA's driver.
  bool on_other_device = false;
  /// The CUDA streams that every step uses, beside those that it gives to `use_stream`.
  std::vector<GpuStream> streams{};
};

/// For `step` to throw when its data has run out. That only shortens a traced pass.
class OutOfData : public InputError {
 public:
  using InputError::InputError;
};

/// Something to measure. The harness calls it from one thread. Only `step` is required.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Once, outside all statistics. Throw InputError for a bad parameter or file.
  virtual void set_up() {}

  /// Before each step, and untimed: for a step whose state would grow, such as a key-value cache.
  /// Calls are then not batched. An override must not call this one.
  virtual void reset() { resets_ = false; }
  /// Whether `reset` is overridden. It is known once that has been called.
  bool resets() const { return resets_; }

  virtual void step() = 0;

  /// Blocks until the work that `step` queued is complete. It is part of the step's time. At loop
  /// pace it follows only the last of several steps. An override must not call this one.
  virtual void wait() { waits_ = false; }

  /// Takes the place of `step` at loop pace. Override it if `step` itself waits for the device.
  virtual void queue_step() { step(); }

  /// Asked for after each of the first few steps.
  virtual QueuedWork queued_work() { return {.needs_wait = waits_}; }

  /// Before `set_up`, for a workload that waits for a device or traces it by itself.
  virtual void use_gpu_options(const GpuOptions& /*options*/) {}

  /// Once the process uses CUDA, the harness also waits for the GPU after `wait`, unless this says
  /// that the workload has no part in that.
  virtual bool may_use_gpu() const { return true; }

  /// Once, after the last step, and untimed.
  virtual Metrics metrics() { return {}; }

  /// Metrics that are known already, such as the latest loss. It is called between the measured
  /// steps of a long run, a few times a second, so it must be very cheap.
  virtual Metrics running_metrics() { return {}; }

  virtual WorkloadTraits traits() const { return {}; }

  /// Adds what only the workload knows, such as notes and findings, to a complete result that has
  /// its figures. It comes last, after `metrics`, and may run measurements of its own.
  virtual void explain(Result& /*result*/) {}

  /// A comparison calls these before and after another arm's turn. The workload's background
  /// threads must stop in between, so that they neither slow that arm down nor work ahead untimed.
  virtual void pause() {}
  virtual void resume() {}

  /// Heavy tracers that this workload brings, such as its framework's profiler. Asked for once,
  /// after the measured steps; if there are any, the run adds a traced pass.
  virtual std::vector<std::shared_ptr<Tracer>> tracers() { return {}; }

  /// A comparison makes its first and its last call with this, untimed, and checks that the arms
  /// compute the same. It must run one step to its end. `output_of` describes the step's result.
  virtual Output step_with_output() {
    step();
    wait();
    return {};
  }

  /// The large blocks of memory that the step uses, if it knows them. Two arms in one process that
  /// have blocks of their own can differ in speed for that reason alone.
  virtual std::optional<std::vector<Buffer>> buffers() { return std::nullopt; }

  /// In a job of several ranks, replaces each value with the largest that any rank gave, and
  /// returns true. A comparison calls it on every rank after each turn. Without it, the ranks
  /// follow a fixed schedule.
  virtual bool largest_across_ranks(std::span<double> /*values*/) { return false; }

 private:
  bool resets_ = true;
  bool waits_ = true;
};

/// Makes a workload of a callable. The step ends when every future in its result has finished; see
/// `complete`. Any other result is kept from the optimiser, so that its work is done.
template <std::invocable Callable>
class CallableWorkload final : public Workload {
 public:
  explicit CallableWorkload(Callable callable, std::function<void()> wait = {})
      : callable_{std::forward<Callable>(callable)}, wait_{std::move(wait)} {}

  void step() override {
    if constexpr (std::is_void_v<std::invoke_result_t<Callable&>>) {
      std::invoke(callable_);
    } else {
      auto&& outcome = std::invoke(callable_);
      stepbench::complete(outcome);
      asm volatile("" : : "r"(std::addressof(outcome)) : "memory");
    }
  }

  Output step_with_output() override {
    if constexpr (std::is_void_v<std::invoke_result_t<Callable&>>) {
      return Workload::step_with_output();
    } else {
      auto&& outcome = std::invoke(callable_);
      wait();
      return stepbench::output_of(outcome);
    }
  }

  void wait() override { wait_ ? wait_() : Workload::wait(); }

 private:
  Callable callable_;
  std::function<void()> wait_;
};

}  // namespace stepbench
