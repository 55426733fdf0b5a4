#include "stepbench/ledger/attribution/attribution.hpp"

#include <algorithm>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::attribution {
namespace {

// Those that the statistics count. Of a huge trace only the first, which bounds time and memory.
std::vector<Step> steps_to_split(const Trace& trace, const Result& result) {
  constexpr std::size_t most_events = 1'000'000;
  std::vector<Step> steps = counted_steps(trace, result);
  if (result.source && trace.events.size() > most_events && !steps.empty())
    steps.resize(std::max<std::size_t>(steps.size() * most_events / trace.events.size(), 1));
  return steps;
}

void add_torch_hint(Result& result) {
  std::vector<std::string> options;
  if (result.lines.empty()) options.emplace_back("with_stack=True for layers and functions");
  if (!result.compute) options.emplace_back("record_shapes=True for FLOPs");
  if (!result.memory) options.emplace_back("profile_memory=True for memory");
  if (!options.empty()) result.hints.push_back("Give torch.profiler " + join(options, ", ") + ".");
}

void add_hints(Result& result) {
  const std::string format = result.source ? result.source->format : "";
  if (format == "kineto") add_torch_hint(result);
  if (format == "xplane" && (result.layers.empty() || !result.compute)) {
    result.hints.emplace_back(
        "Layers need name scopes, from Keras, Flax or jax.named_scope. FLOPs need "
        "enable_hlo_proto=True in JAX's ProfileOptions, or host_tracer_level=3 in TensorFlow's.");
  }
  if (format == "chrome" &&
      std::ranges::any_of(result.ops, [](const Op& op) { return op.name.starts_with("Pjit"); }))
    result.hints.emplace_back("The .xplane.pb beside this file has the layers and FLOPs.");
}

}  // namespace

std::optional<double> counter_named(const Trace& trace, std::string_view name) {
  const auto last =
      std::find_if(trace.counters.rbegin(), trace.counters.rend(),
                   [&](const CounterSample& sample) { return trace.names[sample.name] == name; });
  return last == trace.counters.rend() ? std::nullopt : std::optional{last->value};
}

void add_attribution(const Measurement& measurement,
                     const std::optional<breakdown::Correction>& correction, Result& result) {
  const Trace& trace = *measurement.trace;
  const std::vector<Step> steps = steps_to_split(trace, result);
  const bool seen = !trace.events.empty() || (trace.samples && !trace.samples->stacks.empty());
  if (steps.empty() || !seen || work_step_ns(result) <= 0) return;
  // Splitting takes about 70 bytes an event, on top of the trace.
  constexpr std::size_t most_in_one_step = 8'000'000;
  if (result.source && trace.events.size() / trace.steps.size() > most_in_one_step) {
    result.hints.emplace_back(
        "A step of over 8 million events is not split by layer or kernel family. Name shorter "
        "steps with --step.");
    return;
  }
  const auto whole_steps =
      std::max<std::int64_t>(std::ranges::count(steps, false, &Step::resumed), 1);
  const auto calls = static_cast<double>(whole_steps * result.calls_per_sample);
  const bool own =
      !result.source || result.source->format == "stepbench" || result.source->format == "record";

  const TraceIndex index{trace};
  Places places{index, steps, own};
  const LineFinder finder{places};
  const OpCounts counts = count_ops(places);
  const std::vector<Share> shares = share_out(places, counts, calls, correction, result);
  const Split split{places, counts, shares, finder, calls};
  add_phases(split, result);
  add_groups(split, result);
  add_lines(split, result);
  add_compute(split, measurement, result);
  add_layers(split, result);
  add_stages(split, result);
  add_costs(split, result);
  add_kernels(split, result);
  add_memory(split, result);
  add_update(split, result);
  add_hints(result);
}

}  // namespace stepbench::attribution
