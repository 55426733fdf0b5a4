#include "stepbench/ledger/prediction/pipeline.hpp"

#include <algorithm>
#include <cmath>

#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::prediction {
namespace {

bool has_op(const Result& result, const NamePattern& pattern) {
  return std::ranges::any_of(result.ops, [&](const Op& op) { return pattern.matches(op.name); });
}

// A thread that only waits, or runs Python that nothing marks as input, is no pipeline.
bool makes_input(const Op& op) { return op.background && op.category < Category::device_ops; }

bool runs_beside_step(const Result& result, Pipeline::Sort sort) {
  if (sort == Pipeline::Sort::data_loader) return !result.input || result.input->workers != 0;
  if (sort == Pipeline::Sort::tf_data)
    return std::ranges::any_of(result.ops, [](const Op& op) {
      return any_match(attribution::rules::waiting_iterators, op.name) &&
             !op.name.ends_with("::Root");
    });
  if (result.input && !result.predicted_step_ns.empty())
    return result.input->pipeline.ends_with("prefetch");
  return std::ranges::any_of(result.ops, makes_input);
}

void take_stages(const Result& result, Pipeline& pipeline) {
  const bool tf_data = pipeline.sort == Pipeline::Sort::tf_data;
  const InputProfile input = result.input.value_or(InputProfile{});
  const bool cached =
      input.pipeline.starts_with("cache") && (!input.cache_fill || input.cache_fill->fits);
  for (const InputStage& stage : input.stages) {
    if (stage.waits || (cached && stage.cacheable) || (pipeline.background && !stage.background))
      continue;
    pipeline.stages.push_back({stage.name, stage.step_ns, stage.cacheable,
                               !tf_data || any_match(rules::maps, stage.name)});
  }
  if (!pipeline.stages.empty() || !pipeline.background || pipeline.sort != Pipeline::Sort::other)
    return;
  for (const Op& op : result.ops) {
    if (makes_input(op))
      pipeline.stages.push_back({op.name, per_step(result, static_cast<double>(op.self_ns))});
  }
}

double batches_in_step(const Result& result) {
  for (const Op& op : result.ops) {
    if (op.name.starts_with("enumerate(DataLoader)"))
      return std::max(std::round(per_step(result, static_cast<double>(op.count))), 1.0);
  }
  return 1;
}

// A trace without context switches shows how long the thread was blocked only for a whole step.
void mark_blocked_share(const Result& result, const Trace& window, double own_ns,
                        Pipeline& pipeline) {
  if (window.observed[Category::preempted] || !result.thread_use || own_ns <= 0) return;
  const double elsewhere_ns = row_per_step_ns(result, Category::wait);
  pipeline.cpu_share =
      1 - std::clamp((result.thread_use->blocked_ns - elsewhere_ns) / own_ns, 0.0, 1.0);
}

// Starting and stopping workers is no wait for a batch.
bool waits_for_batch(const Program& program, const Kind& kind) {
  if (!kind.is_input()) return false;
  const std::string_view stage =
      kind.stage == none ? "" : std::string_view{program.names[kind.stage]};
  return stage != conventions::start_workers && stage != conventions::stop_workers &&
         stage != conventions::first_batch;
}

// Makes the model of a background pipeline agree with what the step saw of it. If the step waits,
// the producers set its period. If it does not, they are at least that fast.
void calibrate(const Program& program, std::size_t rank, double step_ns, Pipeline& pipeline,
               Timings& timings) {
  double wait_ns = 0;
  program.for_each_task(rank, [&](TaskId id) {
    wait_ns +=
        waits_for_batch(program, program.kind_of(id)) ? timings[id].work_ns / program.calls : 0;
  });
  const double hand_over_ns = pipeline.batches * pipeline.assumed_hand_over_ns().usual;
  const double cpu_ns = step_cpu_ns(program, rank, pipeline, timings);
  const auto supplied_ns = [&] { return feed_step(pipeline.supply(), {}, std::nullopt).step_ns; };
  const bool known = pipeline.work_ns() > 0;
  const bool short_of_cpus =
      known && pipeline.cpus && pipeline.supply().cpu_ns + cpu_ns > 0.85 * *pipeline.cpus * step_ns;
  const bool waits = wait_ns > hand_over_ns + std::max(hand_over_ns, 0.03 * step_ns);
  const bool bound = waits && (!known || short_of_cpus || supplied_ns() > 0.6 * step_ns ||
                               !pipeline.workers_known);

  if (bound && !known)
    pipeline.stages = {{"the workers", step_ns * static_cast<double>(pipeline.workers)}};
  if (short_of_cpus &&
      static_cast<double>(pipeline.workers) + pipeline.op_threads > *pipeline.cpus) {
    // The stages' times include their waits for a CPU, and the step's do too.
    for (Pipeline::Stage& stage : pipeline.stages) stage.ns *= pipeline.cpu_share;
    pipeline.cpu_share = 1;
    program.for_each_task(
        rank, [&](TaskId id) { timings[id].work_ns *= program.kind_of(id).preempted ? 0 : 1; });
  } else if (!pipeline.workers_known && known && pipeline.sort != Pipeline::Sort::data_loader) {
    pipeline.workers =
        std::max<std::int64_t>(std::llround(std::ceil(supplied_ns() / step_ns - 0.3)), 1);
  }
  if (pipeline.work_ns() > 0 && ((bound && !short_of_cpus) || supplied_ns() > step_ns)) {
    const double factor = step_ns / supplied_ns();
    for (Pipeline::Stage& stage : pipeline.stages) stage.ns *= factor;
  }
  if (!bound) return;
  program.for_each_task(rank, [&](TaskId id) {
    timings[id].work_ns *=
        waits_for_batch(program, program.kind_of(id)) ? hand_over_ns / wait_ns : 1;
  });
}

}  // namespace

double Pipeline::work_ns() const {
  double total_ns = 0;
  for (const Stage& stage : stages) total_ns += stage.ns;
  return total_ns;
}

rules::Assumed Pipeline::assumed_hand_over_ns() const {
  return sort == Sort::data_loader ? rules::process_hand_over_ns
         : sort == Sort::tf_data   ? rules::tf_data_hand_over_ns
                                   : rules::thread_hand_over_ns;
}

Supply Pipeline::supply() const {
  Supply supply{.parallel_ns = hand_over_ns,
                .cpu_ns = cpu_share * work_ns() + hand_over_ns,
                .workers = workers,
                .depth = sort == Sort::data_loader ? 2 : 8,
                .pattern = pattern};
  for (const Stage& stage : stages)
    (stage.parallel ? supply.parallel_ns : supply.serial_ns) += stage.ns;
  return supply;
}

double fetch_ns(const Program& program, std::size_t rank, const Timings& timings) {
  double total_ns = 0;
  program.for_each_task(rank, [&](TaskId id) {
    total_ns += program.kind_of(id).is_input() ? timings[id].work_ns : 0;
  });
  return total_ns / program.calls;
}

void scale_fetch(const Program& program, std::size_t rank, double factor, Timings& timings) {
  program.for_each_task(
      rank, [&](TaskId id) { timings[id].work_ns *= program.kind_of(id).is_input() ? factor : 1; });
}

double step_cpu_ns(const Program& program, std::size_t rank, const Pipeline& pipeline,
                   const Timings& timings) {
  double total_ns = 0;
  program.for_each_task(rank, [&](TaskId id) {
    const Kind& kind = program.kind_of(id);
    if (kind.on_device || kind.blocked || kind.preempted) return;
    total_ns += timings[id].work_ns * (kind.row == Category::host_ops ? pipeline.op_threads : 1);
  });
  return total_ns / program.calls;
}

Pipeline pipeline_of(const Program& program, std::size_t rank, const Result& result,
                     const Trace& window, const Circumstances& given, double step_ns,
                     Timings& timings) {
  const std::string name = result.input ? result.input->pipeline : "";
  Pipeline pipeline{.sort = name == "DataLoader" ? Pipeline::Sort::data_loader
                            : name == "tf.data" || has_op(result, "IteratorGetNext*")
                                ? Pipeline::Sort::tf_data
                                : Pipeline::Sort::other,
                    .batches = batches_in_step(result)};
  pipeline.background =
      fetch_ns(program, rank, timings) > 0 && runs_beside_step(result, pipeline.sort);
  if (result.machine) pipeline.cpus = usable_cpus(*result.machine);
  if (pipeline.cpus && program.ranks.size() > 1)
    pipeline.cpus = std::max(*pipeline.cpus / static_cast<double>(program.ranks.size()), 1.0);
  if (given.cpus) pipeline.cpus = static_cast<double>(*given.cpus);
  // A pool whose threads are traced has its time in their tasks already.
  if (!result.device && std::ranges::count(result.frameworks, "tensorflow") == 0) {
    pipeline.op_threads =
        attribution::counter_named(window, conventions::op_threads)
            .value_or(to_number(text_of(result.parameters, "threads")).value_or(1));
    pipeline.op_threads = std::clamp(pipeline.op_threads, 1.0,
                                     std::max(pipeline.cpus.value_or(pipeline.op_threads), 1.0));
  }
  take_stages(result, pipeline);
  if (!pipeline.background) {
    mark_blocked_share(result, window, fetch_ns(program, rank, timings), pipeline);
    return pipeline;
  }

  const std::optional<std::int64_t> workers = given.recorded_workers ? given.recorded_workers
                                              : result.input         ? result.input->workers
                                                                     : std::nullopt;
  pipeline.workers = std::max<std::int64_t>(workers.value_or(1), 1);
  pipeline.workers_known = workers.has_value();
  if (const auto share = attribution::counter_named(window, conventions::worker_cpu_share))
    pipeline.cpu_share = std::clamp(*share, 0.0, 1.0);
  calibrate(program, rank, step_ns, pipeline, timings);
  return pipeline;
}

}  // namespace stepbench::prediction
