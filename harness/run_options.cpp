#include "stepbench/harness/run_options.hpp"

#include <fmt/format.h>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// Samples take memory, and the statistics work on copies of them.
constexpr std::int64_t most_steps = 100'000'000;

void check_count(std::string_view name, std::optional<std::int64_t> count, std::int64_t least) {
  if (!count || (*count >= least && *count <= most_steps)) return;
  throw InputError(fmt::format("{} must be auto or from {} to {}, not {}", name, least,
                               format_count(most_steps), *count));
}

}  // namespace

Ns real_clock() { return now_ns(); }

std::int64_t longest_further_pass(const RunOptions& options) {
  return options.iters.value_or(options.duration ? options.duration->most_steps : most_steps);
}

void validate(const RunOptions& options) {
  check_count("warmup", options.warmup, 0);
  check_count("iters", options.iters, 1);
  check_count("calls per sample", options.calls_per_sample, 1);
  check_count("traced iters", options.traced_iters, 1);
  if (options.processes < 1 || options.processes > 1000) {
    throw InputError(fmt::format("expected 1 to 1000 processes, got {}", options.processes));
  }
  if (options.cold_start && options.processes > 1) {
    throw InputError("--cold-start traces one process; leave out --processes");
  }
  if (!(options.precision > 0)) throw InputError("precision must be above 0");
  if (options.max_warmup.count() <= 0 || options.max_time.count() <= 0) {
    throw InputError("a time cap must be above 0");
  }
  if (options.timeout && options.timeout->count() <= 0)
    throw InputError("the timeout must be above 0");
  if (options.trace_cap_bytes < 64 << 10) throw InputError("the trace cap must be 64 KiB or more");
  if (options.gpu.pacing == Pacing::loop && starts_cold(options)) {
    throw InputError("a cold cache needs step pace: it is emptied while the device is idle");
  }
  if (options.gpu.pacing && !options.gpu.wait) {
    throw InputError("--pacing says how to wait for the GPU, so it cannot go with --no-gpu-wait");
  }
  if (options.gpu.cold_l2 && !options.gpu.wait) {
    throw InputError("--cold-l2 needs an idle GPU, so it cannot go with --no-gpu-wait");
  }
  if (starts_cold(options) && options.calls_per_sample.value_or(1) > 1) {
    throw InputError("a cold cache needs one call per sample: the second call would be warm");
  }
  if (!options.collect.empty() && !options.trace) {
    throw InputError("nothing can be collected for each op with tracing off");
  }
  if (const auto& window = options.trace_steps) {
    if (!options.trace) throw InputError("a window of steps cannot be traced with tracing off");
    if (window->first < 0 || window->last < window->first) {
      throw InputError(fmt::format("trace steps {},{}: expected 0 <= FIRST <= LAST", window->first,
                                   window->last));
    }
    if (window->last >= options.iters.value_or(most_steps)) {
      throw InputError(fmt::format(
          "trace steps {},{}: measured steps count from 0, so iters must be at least {}",
          window->first, window->last, static_cast<std::uint64_t>(window->last) + 1));
    }
  }
}

}  // namespace stepbench
