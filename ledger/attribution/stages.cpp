#include <algorithm>
#include <cmath>
#include <map>

#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::attribution {
namespace {

using Times = std::map<std::string, double>;

constexpr std::string_view whole_input = "the whole fetch";
constexpr const char* parallel_functions = "functions of parallel maps";
constexpr std::string_view other_input = "the rest of the fetch";

const Op* op_starting(const Result& result, std::string_view start) {
  const auto op =
      std::ranges::find_if(result.ops, [&](const Op& one) { return one.name.starts_with(start); });
  return op == result.ops.end() ? nullptr : &*op;
}

// The stages on the step's own thread. They sum to the row `input`.
Times stages_in_step(const Split& split, const Result& result) {
  Times times;
  for (const Share& share : split.shares) {
    if (share.row != Category::input) continue;
    const NameId stage = split.places[share.place].stage;
    times[stage == no_name ? std::string{other_input} : split.places.trace().names[stage]] +=
        share.ns;
  }
  // The measured steps have these too, and may wait for much longer than the slower traced ones.
  Times measured;
  double left_ns = row_per_step_ns(result, Category::input);
  for (const std::string_view name : {conventions::wait_for_workers, conventions::start_workers,
                                      conventions::first_batch, conventions::stop_workers}) {
    if (const Op* op = op_starting(result, name)) {
      left_ns -= measured[op->name] = std::min(op->step_ns, left_ns);
      times.erase(op->name);
    }
  }
  double others_ns = 0;
  for (const auto& [name, ns] : times) others_ns += ns;
  for (auto& [name, ns] : times) ns *= others_ns > 0 ? left_ns / others_ns : 0;
  times.merge(measured);
  return times;
}

// Each instant on a thread goes to the innermost stage, with the ops that it runs. A parallel map
// runs its function outside any stage.
Times iterator_stages(const Split& split) {
  const Trace& trace = split.places.trace();
  const auto is_stage = [&](const Event& event) {
    return trace.names[event.name].starts_with("Iterator::");
  };
  std::map<NameId, double> by_name;
  Times times;
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    const bool of_pipeline = trace.tracks[id].role == TrackRole::background;
    Ns stage_end_ns = std::numeric_limits<Ns>::min();
    std::vector<EventIndex> events;
    for (const EventIndex index : split.places.events_on(id)) {
      const Event& event = trace.events[index];
      if (is_stage(event)) stage_end_ns = std::max(stage_end_ns, event.end_ns);
      if (is_stage(event) ||
          (of_pipeline && event.category == Category::host_ops && event.start_ns >= stage_end_ns))
        events.push_back(index);
    }
    for_each_innermost(
        trace, events, [](const Event&) { return true; },
        [&](Ns start, Ns end, const Event& event) {
          if (step_at(split.places.steps(), start) != nullptr)
            by_name[is_stage(event) ? event.name : no_name] += static_cast<double>(end - start);
        });
  }
  for (const auto& [id, ns] : by_name) {
    const std::string name = id == no_name ? parallel_functions : trace.names[id];
    if (!any_match(rules::waiting_iterators, name))
      times[name.substr(name.rfind(':') + 1)] += ns / split.calls;
  }
  return times;
}

// tf.data's own counts leave a map's function out where a single-threaded executor runs it. The
// trace has that time, slowed by the profiler as much as the step's wait for it is.
void add_traced_stages(const Split& split, const Result& result, Times& counted) {
  const Times traced = iterator_stages(split);
  if (counted.empty()) return void(counted = traced);
  const auto is_map = [](const auto& stage) {
    return stage.first.find("Map") != std::string::npos;
  };
  // A plain map may wait while another thread runs its function, so the two are the same time.
  double in_maps_ns = 0;
  double counted_ns = 0;
  for (const auto& stage : traced) in_maps_ns += is_map(stage) ? stage.second : 0;
  for (const auto& stage : counted) counted_ns += is_map(stage) ? stage.second : 0;
  double traced_ns =
      std::max(in_maps_ns, traced.contains(parallel_functions) ? traced.at(parallel_functions) : 0);
  const double waited_ns =
      per_step(result, static_cast<double>(result.ledger_ns[Category::input].value_or(0)));
  if (row_share(result, Category::input) >= highly_input_bound && waited_ns > 0)
    traced_ns *= std::min(row_per_step_ns(result, Category::input) / waited_ns, 1.0);
  if (counted_ns <= 0 || counted_ns > traced_ns / 4) return;
  for (auto& stage : counted) stage.second *= is_map(stage) ? traced_ns / counted_ns : 1;
}

Times stages_in_background(const Split& split, const Result& result) {
  const Trace& trace = split.places.trace();
  const Op* fetches = op_starting(result, "enumerate(DataLoader)");
  if (fetches == nullptr) fetches = op_starting(result, "next batch");
  const double batches =
      fetches == nullptr
          ? 1
          : std::max(std::round(per_step(result, static_cast<double>(fetches->count))), 1.0);
  Times times;
  for (const CounterSample& sample : trace.counters) {
    const std::string& name = trace.names[sample.name];
    if (name.starts_with(conventions::background_stage))
      times[name.substr(conventions::background_stage.size())] = sample.value * batches;
  }
  if (op_starting(result, "Iterator::") != nullptr) add_traced_stages(split, result, times);
  for (const Op& op : result.ops) {
    if (op.background && op.name == "aten::pin_memory")
      times[op.name] = per_step(result, static_cast<double>(op.total_ns));
  }
  return times;
}

}  // namespace

void add_stages(const Split& split, Result& result) {
  const Trace& trace = split.places.trace();
  InputProfile input{.pipeline = "spans"};
  const std::optional<double> workers = counter_named(trace, conventions::loader_workers);
  if (workers || op_starting(result, "enumerate(DataLoader)") != nullptr) {
    input.pipeline = "DataLoader";
    if (op_starting(result, "enumerate(DataLoader)#_Multi") == nullptr) input.workers = 0;
    if (workers) input.workers = std::llround(*workers);
  } else if (op_starting(result, "Iterator::") != nullptr) {
    input.pipeline = "tf.data";
  }

  const Times in_step = stages_in_step(split, result);
  const bool divided = in_step.size() > 1 && (input.pipeline != "spans" || in_step.size() > 2 ||
                                              !in_step.contains(std::string{other_input}));
  if (input.pipeline == "spans" && !divided) return;
  for (const auto& [name, ns] : stages_in_background(split, result))
    input.stages.push_back({.name = name, .step_ns = ns, .background = true});
  if (input.pipeline == "tf.data") {
    input.stages.push_back({.name = "wait for the pipeline",
                            .step_ns = row_per_step_ns(result, Category::input),
                            .waits = true});
  } else {
    for (const auto& [name, ns] : in_step)
      input.stages.push_back(
          {.name = in_step.size() == 1 && name == other_input ? std::string{whole_input} : name,
           .step_ns = ns,
           .waits = any_match(rules::waiting_stages, name)});
  }
  // A wait is only the effect of the work, so the work comes first.
  keep_largest(
      input.stages, [](const InputStage& stage) { return std::pair{!stage.waits, stage.step_ns}; },
      100);
  // Where the known work is far less than the wait, the real cause is something else.
  double work_ns = 0;
  for (const InputStage& stage : input.stages) work_ns += stage.waits ? 0 : stage.step_ns;
  if (work_ns > 0.25 * row_per_step_ns(result, Category::input) &&
      input.stages.front().name != other_input && input.stages.front().name != whole_input)
    input.limiting_stage = input.stages.front().name;
  result.input = std::move(input);
}

}  // namespace stepbench::attribution
