#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <filesystem>
#include "stepbench/harness/build.hpp"
#include "stepbench/result/compute.hpp"
#include "stepbench/result/settings.hpp"
#include "stepbench/trace/analyses.hpp"
#include "stepbench/tracers/tracer.hpp"

namespace stepbench {

class Journal;

/// `now_ns`, at an address that is the same in every module.
Ns real_clock();

/// For `warmup` and `iters`: let the harness decide.
inline constexpr std::nullopt_t automatic = std::nullopt;

/// Measured steps, counted from 0, with both ends included.
struct StepWindow {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

/// Measuring for a set time, within bounds on the number of steps.
struct FixedDuration {
  std::chrono::nanoseconds time{};
  std::int64_t least_steps = 1;
  std::int64_t most_steps = 2'000'000;
};

struct Progress {
  std::string_view activity;
  std::int64_t done = 0;
  std::optional<std::int64_t> total{};
  std::span<const double> samples_ns{};  ///< while measuring, those so far
};

enum class Pacing : std::uint8_t {
  loop,  ///< the host runs ahead of the device, and a sample is the period of a loop
  step,  ///< the host waits after each step, and a sample is the latency of one call
};

/// What the harness does once it finds that the process uses a device.
struct GpuOptions {
  /// Whether a step's time includes the work that it queued on the device.
  bool wait = true;
  /// Measures the device's time in further calls: by events, and in a traced pass under CUPTI,
  /// unless another tracer of the run says `traces_gpu`.
  bool trace = true;
  /// The libcupti to load if none is loaded; empty searches for it.
  std::filesystem::path cupti{};
  /// Where to save CUPTI's raw records, if anywhere.
  std::filesystem::path save_cupti{};
  /// By default it is loop pace on a device. Where there is none, `Pacing::loop` lets the host run
  /// ahead of a workload's own `wait`.
  std::optional<Pacing> pacing{};
  /// Flushes the L2 cache before each step, outside its time. That needs step pace.
  bool cold_l2 = false;
  /// For the harness itself: whether `trace` includes the traced pass under CUPTI.
  bool cupti_pass = true;
};

inline constexpr std::int64_t default_trace_cap_bytes = std::int64_t{128} << 20;

struct RunOptions {
  /// Calls before measuring; automatic runs until the step is steady, for at most `max_warmup`.
  std::optional<std::int64_t> warmup = automatic;
  /// Samples to take; automatic stops at `precision`, when that stops improving, or at `max_time`.
  std::optional<std::int64_t> iters = automatic;
  std::string name = "step";
  /// The half-width of the median's interval, as a share of the median.
  double precision = 0.01;
  std::chrono::nanoseconds max_warmup = std::chrono::seconds{3};
  std::chrono::nanoseconds max_time = std::chrono::seconds{5};
  /// With automatic `iters`, takes the place of `precision` and `max_time`.
  std::optional<FixedDuration> duration{};
  /// Calls timed together as one sample. Automatic batches steps that are too short for the clock,
  /// but only where `iters` is automatic too: a fixed count means exactly that many calls.
  std::optional<std::int64_t> calls_per_sample = automatic;
  /// Evicts the CPU's caches before each step, outside its time.
  bool cold_cache = false;
  /// With `trace` off, no spans or counters are recorded and there is no ledger.
  bool trace = true;
  std::optional<StepWindow> trace_steps{};
  /// Bounds the memory of the trace and of its analysis.
  std::int64_t trace_cap_bytes = default_trace_cap_bytes;
  /// Heavy tracers for the traced pass, beside the workload's own.
  std::vector<std::shared_ptr<Tracer>> tracers{};
  /// Steps in the traced pass. Automatic is the number of measured steps, up to 100. A tracer may
  /// ask for more, up to 10,000, but not beyond a fixed `iters`. The pass ends at `max_time`.
  std::optional<std::int64_t> traced_iters = automatic;
  GpuOptions gpu{};
  /// Analyses of each op, which add a traced pass.
  Analyses collect{};
  /// The workload's parameters, to be kept in the result.
  Settings parameters{};
  /// Called between steps, a few times a second, once a run has lasted half a second.
  std::function<void(const Progress&)> on_progress{};
  /// What steps are timed with. Tests put a fake one here, with `trace` off.
  Ns (*clock)() = real_clock;
  bool optimized = STEPBENCH_OPTIMIZED;

  /// Adds a traced pass under the sampler, which explains the time that no span covers.
  bool sample = false;
  /// Traces only the first call on a GPU; see `trace_cold_start`.
  bool cold_start = false;
  /// Repeats the run in this many processes in all. A new process must be able to make the
  /// workload, so this needs a registered one and `bench_main`; `run` refuses more than 1.
  std::int64_t processes = 1;
  /// Over which those processes start; by default 2 s for each, up to 20 s.
  std::optional<std::chrono::nanoseconds> spread{};
  /// The longest that one step may take. A step that does not return then ends the process, after
  /// the samples so far have been saved.
  std::optional<std::chrono::nanoseconds> timeout{};
  /// Keeps the samples safe from a crash: that of a RunFolder, or by default one under runs/.
  Journal* journal = nullptr;
  GivenPeaks peaks{};
};

/// With a fixed number of steps, no pass after the measured one is longer than that, since each
/// call may train the user's model.
std::int64_t longest_further_pass(const RunOptions& options);

/// Whether a cache is emptied before each step, so that calls cannot be timed together.
inline bool starts_cold(const RunOptions& options) {
  return options.cold_cache || options.gpu.cold_l2;
}

/// Throws InputError for an option that is out of range or at odds with another.
void validate(const RunOptions& options);

}  // namespace stepbench
