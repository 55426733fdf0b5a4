#include "stepbench/ledger/prediction/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "stepbench/ledger/prediction/edits.hpp"
#include "stepbench/ledger/prediction/refused.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/trace/conventions.hpp"
#include "stepbench/trace/families.hpp"

namespace stepbench::prediction {
namespace {

Draft edited(const Model& model, const Change& change, double rules::Assumed::* level) {
  if (!model.failure().empty()) throw Refused(model.failure());
  Draft draft{model.lend(), model, level};
  for (const Edit& edit : change.edits) {
    using enum Edit::Action;
    switch (edit.action) {
      case remove:
      case speed:
      case save:
        shorten(edit, draft);
        break;
      case cache:
        cache_input(draft);
        break;
      case no_straggler:
        even_out_ranks(draft);
        break;
      case no_sync:
        drop_syncs(draft);
        break;
      case cuda_graph:
        capture_graphs(draft);
        break;
      case prefetch:
        prefetch_input(draft);
        break;
      case workers:
        set_workers(std::llround(edit.amount), draft);
        break;
      case pinned:
        pin_memory(draft);
        break;
    }
  }
  return draft;
}

// The work that is saved or moved, and the waits that are lifted, in one step of an average rank.
double changed_ns(const Draft& draft) {
  const Program& program = draft.program();
  const Variant& before = draft.model.unchanged();
  double total_ns = 0;
  for (TaskId id = 0; id < program.tasks.size(); ++id) {
    const Task& task = program.tasks[id];
    total_ns += before.timings[id].work_ns - draft.timings[id].work_ns;
    if ((draft.timings[id].lifted & (for_sync | for_upload)) != 0 &&
        !program.kind_of(id).on_device && program.kind_of(id).row < Category::unattributed)
      total_ns += static_cast<double>(task.end_ns - task.start_ns) - task.work_ns;
  }
  total_ns /= program.calls;
  for (std::size_t rank = 0; rank < before.pipelines.size(); ++rank) {
    if (before.pipelines[rank].background)
      total_ns += before.pipelines[rank].work_ns() - draft.pipelines[rank].work_ns();
  }
  return std::max(total_ns / static_cast<double>(program.ranks.size()), 0.0);
}

std::string limit_of(const Draft& draft, const Period& period) {
  if (2 * draft.model.outside_ns() > period.step_ns) return "the time outside the trace's timeline";
  if (period.limit == Fed::Limit::cpus) return "the CPUs, which the step and its input share";
  if (period.limit == Fed::Limit::producers) {
    const auto& stages = std::ranges::max_element(draft.pipelines, {}, &Pipeline::work_ns)->stages;
    return stages.size() < 2 ? "the input pipeline"
                             : "the input pipeline, most in " +
                                   std::ranges::max(stages, {}, &Pipeline::Stage::ns).name;
  }
  const Program& program = draft.program();
  const auto group_of = [](const Kind& kind) { return std::pair{kind.on_device, kind.row}; };
  std::map<std::pair<bool, Category>, double> groups;
  double device_ns = 0;
  double total_ns = 0;
  for (KindId id = 0; id < program.kinds.size(); ++id) {
    groups[group_of(program.kinds[id])] += period.path.kinds_ns[id];
    device_ns += program.kinds[id].on_device ? period.path.kinds_ns[id] : 0;
    total_ns += period.path.kinds_ns[id];
  }
  if (period.path.unexplained_ns > total_ns)
    return "pauses of the device, which the trace does not explain";
  if (total_ns <= 0) return "nothing: no work is left";
  // The host's time is spread over many rows, so the side comes first.
  std::erase_if(groups,
                [&](const auto& group) { return group.first.first != (2 * device_ns > total_ns); });
  const auto [on_device, row] =
      std::ranges::max_element(groups, {}, [](const auto& group) { return group.second; })->first;
  std::map<std::string_view, double> names;
  for (KindId id = 0; id < program.kinds.size(); ++id) {
    const Kind& kind = program.kinds[id];
    if (group_of(kind) != std::pair{on_device, row} || period.path.kinds_ns[id] <= 0) continue;
    names[kind.stage != none ? program.names[kind.stage] : program.name_of(kind)] +=
        period.path.kinds_ns[id];
  }
  const std::string_view top =
      std::ranges::max_element(names, {}, [](const auto& name) { return name.second; })->first;
  if (row == Category::unattributed) return "host code outside ops";
  std::string where = fmt::format("{} on the {}", name_of(row), on_device ? "device" : "host");
  if (top.empty() || top.starts_with(conventions::layer) ||
      any_match(attribution::rules::whole_fetches, top))
    return where;
  return fmt::format(
      "{}, most in {}", where,
      shortened_to(on_device && row != Category::transfer ? short_kernel_name(top) : top, 60));
}

// What no trace shows: that caches, allocators and clocks react to a change, and by how much the
// replay missed the step. docs/what-if.md has the formula.
double margin_ns(const Draft& draft, const Prediction& made) {
  constexpr double of_step = 0.05;
  constexpr double of_gain = 0.06;
  constexpr double of_sampled_gain = 0.05;
  const double gain_ns = std::abs(made.gain_ns);
  const double doubt = std::abs(draft.model.replay_error()) + (draft.sampled ? of_sampled_gain : 0);
  return of_step * made.step_ns + of_gain * std::min(gain_ns, 4 * made.step_ns) +
         doubt * std::min(gain_ns, made.step_ns);
}

Prediction outline_of(const Change& change, const Draft& draft, double step_ns) {
  const double baseline_ns = draft.model.baseline_ns();
  // Sums of the same times in another order differ in their last digits.
  if (std::abs(step_ns - baseline_ns) < 1e-9 * baseline_ns) step_ns = baseline_ns;
  step_ns = std::max(step_ns, 1.0);
  return {.change = change.text,
          .step_ns = step_ns,
          .range_ns = {step_ns, step_ns},
          .speedup = baseline_ns / step_ns,
          .gain_ns = baseline_ns - step_ns,
          .changed_ns = changed_ns(draft),
          .subject = join(draft.subjects, "; ")};
}

}  // namespace

Prediction predict_roughly(const Model& model, const Change& change) {
  Draft draft = edited(model, change, &rules::Assumed::usual);
  Prediction made = outline_of(change, draft, model.period_of(draft).step_ns);
  model.take_back(std::move(draft));
  return made;
}

Prediction predict(const Model& model, const Change& change) {
  Draft draft = edited(model, change, &rules::Assumed::usual);
  const Period period = model.period_of(draft, true);
  Prediction made = outline_of(change, draft, period.step_ns);
  made.limit = limit_of(draft, period);

  auto& [low_ns, high_ns] = made.range_ns;
  if (draft.assumes_figures) {
    for (const auto level : {&rules::Assumed::best, &rules::Assumed::worst}) {
      Draft bound = edited(model, change, level);
      const double step_ns = model.period_of(bound).step_ns;
      low_ns = std::min(low_ns, step_ns);
      high_ns = std::max(high_ns, step_ns);
      model.take_back(std::move(bound));
    }
  }
  // The two sources of error are independent.
  const double margin = margin_ns(draft, made);
  low_ns = std::max(made.step_ns - std::hypot(made.step_ns - low_ns, margin), 0.0);
  high_ns = made.step_ns + std::hypot(high_ns - made.step_ns, margin);
  if (draft.may_gain_nothing) high_ns = std::max(high_ns, model.baseline_ns());

  std::vector<std::string> all = draft.assumptions;
  if (period.path.unexplained_ns > 0.05 * period.step_ns)
    all.push_back(
        fmt::format("the device's unexplained pauses of {} a step stay; they may hold work that "
                    "was not recorded",
                    format_duration(period.path.unexplained_ns)));
  const Pipeline& first = draft.pipelines.front();
  if (first.background && first.work_ns() <= 0 && made.gain_ns > 0 &&
      model.unchanged().pipelines.front().work_ns() <= 0)
    all.emplace_back(
        "the input pipeline, whose work the trace does not show, keeps up with the faster step");
  all.insert(all.end(), model.assumptions().begin(), model.assumptions().end());
  for (std::string& each : all) {
    if (std::ranges::count(made.assumptions, each) == 0)
      made.assumptions.push_back(std::move(each));
  }
  model.take_back(std::move(draft));
  return made;
}

}  // namespace stepbench::prediction
