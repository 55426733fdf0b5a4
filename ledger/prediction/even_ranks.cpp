// The edit that takes a straggler's extra time away.

#include <algorithm>
#include <map>

#include "stepbench/ledger/prediction/edits.hpp"
#include "stepbench/ledger/prediction/refused.hpp"

namespace stepbench::prediction {
namespace {

using ByRank = std::vector<double>;

// How far each time lies above that of the median rank. Of two middle ranks, the faster counts.
ByRank excess_of(ByRank times) {
  ByRank sorted = times;
  const auto middle = sorted.begin() + (std::ssize(sorted) - 1) / 2;
  std::ranges::nth_element(sorted, middle);
  for (double& time : times) time = std::max(time - *middle, 0.0);
  return times;
}

// One step's work on the host, in its fetch, or on the device. The whole says how much too slow a
// rank is, since the noise in its parts would add up. The parts say where.
struct Whole {
  std::map<std::pair<NameId, NameId>, ByRank> parts{};

  // Turns each part's times into the share of them that stays.
  void even_out(std::size_t ranks) {
    ByRank totals(ranks);
    ByRank excesses(ranks);
    for (const auto& [key, times] : parts) {
      const ByRank excess = excess_of(times);
      for (std::size_t rank = 0; rank < ranks; ++rank) {
        totals[rank] += times[rank];
        excesses[rank] += excess[rank];
      }
    }
    const ByRank wanted = excess_of(totals);
    for (auto& [key, times] : parts) {
      const ByRank excess = excess_of(times);
      for (std::size_t rank = 0; rank < ranks; ++rank)
        times[rank] = excess[rank] > 0 ? 1 - std::min(wanted[rank] / excesses[rank], 1.0) *
                                                 excess[rank] / times[rank]
                                       : 1;
    }
  }
};

}  // namespace

void even_out_ranks(Draft& draft) {
  const Program& program = draft.program();
  const std::size_t ranks = program.ranks.size();
  if (ranks < 2)
    throw Refused("it takes the traces of at least two ranks of one job; give their folder");

  std::vector<Whole> wholes(std::size_t{3} * program.steps);
  std::vector<const double*> kept(program.tasks.size());
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    program.for_each_task(rank, [&](TaskId id) {
      const Kind& kind = program.kind_of(id);
      if (kind.row == Category::collective) return;
      // Time outside ops is known by the op that follows it.
      const bool between = kind.row >= Category::python && id + 1 < program.tasks.size();
      const auto name_at = [&](TaskId task) {
        return program.contexts[program.kind_of(task).context].name;
      };
      Whole& whole = wholes[3 * program.tasks[id].step + (kind.on_device    ? 2
                                                          : kind.is_input() ? 1
                                                                            : 0)];
      double& time = whole.parts.try_emplace({name_at(id), between ? name_at(id + 1) : none}, ranks)
                         .first->second[rank];
      time += draft.timings[id].work_ns;
      kept[id] = &time;
    });
  }
  for (Whole& whole : wholes) whole.even_out(ranks);
  for (TaskId id = 0; id < kept.size(); ++id)
    draft.timings[id].work_ns *= kept[id] == nullptr ? 1 : *kept[id];

  ByRank input_ns;
  for (const Pipeline& pipeline : draft.pipelines) input_ns.push_back(pipeline.work_ns());
  const ByRank excess_ns = excess_of(input_ns);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    for (Pipeline::Stage& stage : draft.pipelines[rank].stages)
      stage.ns *= excess_ns[rank] > 0 ? 1 - excess_ns[rank] / input_ns[rank] : 1;
  }
  draft.subjects.emplace_back("no rank slower than the median rank");
  draft.assumptions.emplace_back(
      "the slow ranks' extra time goes away, and does not move to the others");
}

}  // namespace stepbench::prediction
