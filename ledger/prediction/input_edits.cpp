// The edits that change where and how often the input is made.

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/ledger/prediction/edits.hpp"
#include "stepbench/ledger/prediction/refused.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::prediction {
namespace {

void require_input(const Draft& draft) {
  if (std::ranges::none_of(draft.program().kinds, &Kind::is_input))
    throw Refused(
        "the steps fetch no input that the trace shows; pass the batches as `data`, or mark the "
        "fetch with a span in the row `input`");
}

// The stages take over the step's own fetch, and the step pays for the hand-over in its place.
void move_to_background(std::size_t rank, Draft& draft) {
  const Program& program = draft.program();
  Pipeline& pipeline = draft.pipelines[rank];
  std::vector<double> by_step(program.steps);
  double total_ns = 0;
  double running_ns = 0;
  program.for_each_task(rank, [&](TaskId id) {
    const Kind& kind = program.kind_of(id);
    if (!kind.is_input()) return;
    const double ns = draft.timings[id].work_ns / program.calls;
    by_step[program.tasks[id].step] += ns;
    total_ns += ns;
    running_ns += kind.blocked ? 0 : ns;
  });
  pipeline.background = true;
  if (total_ns <= 0) return pipeline.stages.clear();

  if (pipeline.work_ns() <= 0) pipeline.stages = {{"the whole fetch", total_ns}};
  const double factor = total_ns / pipeline.work_ns();
  for (Pipeline::Stage& stage : pipeline.stages) stage.ns *= factor;
  pipeline.cpu_share = std::min(pipeline.cpu_share, running_ns / total_ns);
  for (double& ns : by_step) ns *= static_cast<double>(by_step.size()) / total_ns;
  pipeline.pattern = std::move(by_step);
  pipeline.hand_over_ns = pipeline.batches * draft.assume(pipeline.assumed_hand_over_ns());
  scale_fetch(program, rank, pipeline.hand_over_ns / total_ns, draft.timings);

  draft.assumptions.push_back(
      fmt::format("handing a batch over costs the step and its producer {} each",
                  format_duration(pipeline.assumed_hand_over_ns().usual)));
  if (pipeline.sort == Pipeline::Sort::other && draft.model.result().sampling &&
      draft.model.result().breakdown_ns[Category::python])
    draft.assumptions.emplace_back(
        "the fetch runs in a process, or in a thread that lets go of Python's GIL");
}

void move_into_step(std::size_t rank, Draft& draft) {
  Pipeline& pipeline = draft.pipelines[rank];
  const double now_ns = fetch_ns(draft.program(), rank, draft.timings);
  if (pipeline.work_ns() <= 0 || now_ns <= 0)
    throw Refused("the trace does not show how long the workers need for a batch");
  scale_fetch(draft.program(), rank, pipeline.work_ns() / now_ns, draft.timings);
  pipeline.background = false;
}

void note_cpus(Draft& draft) {
  Pipeline& first = draft.pipelines.front();
  if (!first.cpus)
    return void(
        draft.assumptions.emplace_back("there is a free CPU for each worker; give --cpus if not"));
  draft.assumptions.push_back(fmt::format("the step and its input share {} CPU{}",
                                          format_number(*first.cpus), *first.cpus == 1 ? "" : "s"));
  // Threads that work in lockstep lose far more than their share when one of them has to wait.
  const bool crowded =
      first.op_threads > 1 && first.op_threads + static_cast<double>(first.workers) > *first.cpus;
  for (Pipeline& pipeline : draft.pipelines) {
    if (pipeline.cpus)
      *pipeline.cpus *= draft.assume(crowded ? rules::crowded_cpu_speed : rules::busy_cpu_speed);
    if (pipeline.cpus) pipeline.cpus = std::max(*pipeline.cpus, 1.0);
  }
}

}  // namespace

void cache_input(Draft& draft) {
  require_input(draft);
  std::vector<std::string> names;
  for (const Pipeline::Stage& stage : draft.pipelines.front().stages) {
    if (stage.cacheable) names.push_back(stage.name);
  }
  const std::optional<InputProfile>& input = draft.model.result().input;
  if (names.empty() && !(input && input->pipeline.starts_with("cache")))
    throw Refused(
        "the trace does not say which stages give the same in every epoch; name them with "
        "remove=STAGE");
  if (input && input->cache_fill && !input->cache_fill->fits)
    throw Refused("the data did not fit in the cache");
  const std::size_t described = draft.subjects.size();
  for (const std::string& name : names) shorten({Edit::Action::remove, "stage:" + name}, draft);
  draft.subjects.resize(described);
  draft.subjects.emplace_back(names.empty() ? "a cache, which the pipeline has already"
                                            : "a cache after " + names.back());
  if (!names.empty()) draft.assumptions.emplace_back("the data fits in the cache");
}

void prefetch_input(Draft& draft) {
  require_input(draft);
  if (std::ranges::all_of(draft.pipelines, &Pipeline::background))
    return void(draft.subjects.emplace_back("input in the background, where it is already"));
  for (std::size_t rank = 0; rank < draft.pipelines.size(); ++rank) {
    if (!draft.pipelines[rank].background) move_to_background(rank, draft);
  }
  draft.subjects.emplace_back("input made ahead by one worker");
  note_cpus(draft);
}

void set_workers(std::int64_t workers, Draft& draft) {
  require_input(draft);
  const bool had_background = std::ranges::any_of(draft.pipelines, &Pipeline::background);
  for (std::size_t rank = 0; rank < draft.pipelines.size(); ++rank) {
    Pipeline& pipeline = draft.pipelines[rank];
    if (pipeline.background && !pipeline.workers_known &&
        pipeline.sort == Pipeline::Sort::data_loader)
      throw Refused(
          "the trace does not say how many workers its DataLoader had; give --recorded-workers");
    if (pipeline.background && pipeline.work_ns() <= 0 && workers < pipeline.workers)
      throw Refused("the trace does not show how long the workers need for a batch");
    if (workers == 0 && pipeline.background) move_into_step(rank, draft);
    if (workers > 0 && !pipeline.background) move_to_background(rank, draft);
    pipeline.workers = std::max<std::int64_t>(workers, 1);
  }
  draft.subjects.push_back(workers == 0 ? "input made by the step itself"
                                        : fmt::format("input made ahead by {} worker{}", workers,
                                                      workers == 1 ? "" : "s"));
  if (workers > 1)
    draft.assumptions.emplace_back(
        "the workers do not slow each other, as they would on one busy disk");
  if (workers > 0 && (had_background || draft.pipelines.front().work_ns() > 0)) note_cpus(draft);
}

}  // namespace stepbench::prediction
