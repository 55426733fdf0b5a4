#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/gpu_report.hpp"
#include "stepbench/result/imported.hpp"
#include "stepbench/result/pace.hpp"
#include "stepbench/result/settings.hpp"
#include "stepbench/result/suite.hpp"
#include "stepbench/result/timing.hpp"
#include "stepbench/trace/machine.hpp"

namespace stepbench {

/// A workload's own figures, such as its loss.
using Metrics = std::map<std::string, double>;

/// Whether the work ran to its end, and why it stopped.
struct Outcome {
  bool complete = true;
  /// iters, duration, precision, plateau or time_cap; if incomplete, interrupted, timeout or error.
  std::string stop_reason{};
  std::string error{};
  std::exception_ptr exception{};  ///< what a step threw; not saved
};

/// Marks the work incomplete because of `error`, or because of a signal where that is null. Only
/// the first cause is kept.
void mark_incomplete(Outcome& outcome, const std::exception_ptr& error);

/// Marks `whole` incomplete, for the same reason, if `part` is.
void inherit_incompleteness(const Outcome& part, Outcome& whole);

/// What a source observes directly. It passes from the Measurement into the Result.
struct Facts : Outcome {
  std::string kind = "run";  ///< the command that makes such a result
  std::string name{};
  std::string created{};  ///< UTC, ISO 8601
  std::string version{};
  Settings settings{};               ///< what the user asked for
  Settings parameters{};             ///< the workload's
  std::vector<std::string> notes{};  ///< what a reader must know, such as that data is synthetic
  std::optional<Machine> machine{};  ///< empty where the times were measured elsewhere
  std::optional<GitState> git{};
  std::vector<std::string> frameworks{};  ///< that the step used: torch, tensorflow, jax, ...
  std::optional<Imported> source{};       ///< the trace file, for `bench analyze`
  std::optional<GpuReport> gpu{};         ///< where a live run used CUDA, traced or not

  std::optional<Pace> pace{};  ///< where a live run used a device
  std::optional<DeviceTime> device_time{};
  /// The files that it was read from, which saving it must not replace. Not saved.
  std::vector<std::filesystem::path> inputs{};

  /// How often the harness called the step, in all its passes.
  std::optional<std::int64_t> calls{};
  std::optional<Ns> set_up_ns{};
  std::optional<FirstCall> first_call{};
  Warmup warmup{};
  std::vector<double> samples_ns{};
  /// Above 1, a sample is the mean of this many calls, and each of `steps` covers them all.
  std::int64_t calls_per_sample = 1;
  /// A comparison finds them in its first process. For consecutive samples, `finish` does.
  std::vector<PeriodicCost> periodic_costs{};
  std::vector<StepApart> set_apart{};
  Metrics metrics{};
};

/// The statistics of the samples. Those that share a block's time say nothing about single steps,
/// so they have no percentiles, and only the blocks count towards the interval.
stats::Summary summary_of(const Facts& facts);

/// "loop", "step", or "" where no device was waited for. Release 0.1 always waited for a GPU.
std::string pacing_of(const Facts& facts);

/// At loop pace, the host's part of a measured step says little about its period.
inline bool runs_ahead(const Facts& facts) { return facts.pace && facts.pace->runs_ahead(); }

/// Adds the `inputs` of a part to those of the whole.
void add_inputs(const Facts& part, Facts& whole);

}  // namespace stepbench
