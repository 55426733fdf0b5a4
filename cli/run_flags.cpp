#include "stepbench/cli/run_flags.hpp"

#include "stepbench/cli/gpu_flags.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/sampler/sampler.hpp"

namespace stepbench::cli {
namespace {

StepWindow parse_window(const std::string& text) {
  const auto ends = split(text, ',');
  if (ends.size() != 2) throw InputError("expected FIRST,LAST, got '" + text + "'");
  return {parse_integer(ends[0]), parse_integer(ends[1])};
}

}  // namespace

Flags run_flags() {
  const Flags own{
      {"warmup", "N|auto", "Calls before measuring (default auto: until the step is steady)"},
      {"iters", "N|auto", "Steps to measure (default auto: until --precision or --max-time)"},
      {"precision", "PERCENT", "Half-width of the median's interval to aim for (default 1%)"},
      {"max-warmup", "TIME", "Cap on an automatic warm-up (default 3s)"},
      {"max-time", "TIME", "Cap on automatic measuring (default 5s)"},
      {"calls-per-sample", "N|auto", "Calls to time together, for steps too short for the clock"},
      {"cold-cache", "", "Evict the CPU's caches before each step, outside its time"},
      {"trace-steps", "FIRST,LAST", "Trace only these measured steps, counted from 0"},
      {"trace-cap", "SIZE", "Memory for the trace and its analysis (default 128MiB)"},
      {"traced-iters", "N|auto", "Steps in the traced pass, where a heavy tracer is on"},
      {"sample", "", "Sample the step's code, to explain the time that no span covers"},
      {"collect", "NAME[,…]",
       "Analyse each op: hotspots, threading, uarch, hpc, memory-access, memory or all",
       FlagKind::repeated},
      {"no-trace", "", "Only time the steps: no spans, counters or ledger"}};
  return joined({own, gpu_flags()});
}

std::optional<std::int64_t> parse_count(const std::string& text) {
  if (lower_case(trim(text)) == "auto") return automatic;
  return parse_integer(text);
}

Analyses analyses_asked_for(const Arguments& arguments) {
  return arguments.has("collect") ? parse_analyses(join(arguments.all("collect"), ","))
                                  : Analyses{};
}

RunOptions run_options(const Arguments& arguments, const ChosenWorkload& workload) {
  RunOptions options{.name = workload.spec.name,
                     .cold_cache = arguments.flag("cold-cache"),
                     .trace = !arguments.flag("no-trace"),
                     .parameters = workload.parameters.values(),
                     .optimized = workload.spec.optimized};
  arguments.read("warmup", options.warmup, parse_count);
  arguments.read("iters", options.iters, parse_count);
  arguments.read("precision", options.precision, parse_fraction);
  arguments.read("max-warmup", options.max_warmup, parse_duration);
  arguments.read("max-time", options.max_time, parse_duration);
  arguments.read("calls-per-sample", options.calls_per_sample, parse_count);
  arguments.read("trace-steps", options.trace_steps, parse_window);
  arguments.read("trace-cap", options.trace_cap_bytes, parse_bytes);
  arguments.read("traced-iters", options.traced_iters, parse_count);
  if (arguments.flag("sample")) options.tracers.push_back(make_sampler());
  options.collect = analyses_asked_for(arguments);
  options.gpu = gpu_options(arguments);
  validate(options);
  return options;
}

}  // namespace stepbench::cli
