// The edits that make some named work shorter.

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/ledger/prediction/edits.hpp"
#include "stepbench/ledger/prediction/target.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::prediction {
namespace {

double stages_ns(const Target& target, const Pipeline& pipeline) {
  double total_ns = 0;
  for (const Pipeline::Stage& stage : pipeline.stages)
    total_ns += name_matches(target.stages, stage.name) ? stage.ns : 0;
  return total_ns;
}

// The target's time in one step of an average rank.
double time_of(const Target& target, const Draft& draft) {
  const Program& program = draft.program();
  double total_ns = 0;
  for (TaskId id = 0; id < program.tasks.size(); ++id)
    total_ns += target.shares[program.tasks[id].kind] * draft.timings[id].work_ns / program.calls;
  for (const Pipeline& pipeline : draft.pipelines)
    total_ns += pipeline.background || target.stages != "*" ? stages_ns(target, pipeline) : 0;
  return total_ns / static_cast<double>(program.ranks.size());
}

bool is_mostly_collectives(const Target& target, const Program& program) {
  double balance_ns = 0;
  for (const Task& task : program.tasks)
    balance_ns += target.shares[task.kind] * task.work_ns *
                  (program.kinds[task.kind].row == Category::collective ? 1 : -1);
  return balance_ns > 0;
}

void shorten_stages(const Target& target, double kept, Draft& draft) {
  for (std::size_t rank = 0; rank < draft.pipelines.size() && !target.stages.empty(); ++rank) {
    Pipeline& pipeline = draft.pipelines[rank];
    // No task shows a stage of tf.data, so the whole fetch shrinks by that stage's share.
    if (!pipeline.background && target.stages != "*" && pipeline.work_ns() > 0)
      scale_fetch(draft.program(), rank,
                  1 - (1 - kept) * stages_ns(target, pipeline) / pipeline.work_ns(), draft.timings);
    for (Pipeline::Stage& stage : pipeline.stages)
      stage.ns *= name_matches(target.stages, stage.name) ? kept : 1;
  }
}

}  // namespace

void shorten(const Edit& edit, Draft& draft) {
  const bool removing = edit.action == Edit::Action::remove;
  const Target target = find_target(draft.model, edit.what, removing);
  double kept = removing ? 0 : 1 / edit.amount;
  if (edit.action == Edit::Action::save)
    kept = 1 - edit.amount / std::max(time_of(target, draft), edit.amount);

  const Program& program = draft.program();
  for (TaskId id = 0; id < program.tasks.size(); ++id) {
    const double share = target.shares[program.tasks[id].kind];
    Timing& timing = draft.timings[id];
    timing.work_ns *= 1 - share * (1 - kept);
    // A collective that loses only some of its data still waits for the other ranks.
    if (!removing || share <= 0.5 || (share < 1 && program.kind_of(id).row == Category::collective))
      continue;
    if (timing.lead_ns < rules::usual_delay_ns) timing.lead_ns = std::min(timing.lead_ns, 0.0F);
    if (!target.keeps_calls) timing.lifted |= for_sync | for_upload | for_rank | for_launch;
  }
  shorten_stages(target, kept, draft);
  draft.subjects.push_back(
      removing ? "without " + target.subject
      : edit.action == Edit::Action::save
          ? fmt::format("{} less in {}", format_duration(edit.amount), target.subject)
          : fmt::format("{}, {}× as fast", target.subject, format_number(edit.amount)));
  draft.assumptions.insert(draft.assumptions.end(), target.assumptions.begin(),
                           target.assumptions.end());
  draft.sampled |= target.sampled;
  if (!removing && draft.model.lacks_ranks() && is_mostly_collectives(target, program)) {
    draft.may_gain_nothing = true;
    draft.assumptions.emplace_back(
        "all of a collective's time is transfer. Without every rank, a wait for a slower one looks "
        "the same, so the gain is an upper bound");
  }
}

}  // namespace stepbench::prediction
