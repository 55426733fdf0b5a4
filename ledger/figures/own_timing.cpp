#include "stepbench/ledger/figures/own_timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "stepbench/stats/series.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {

void stretch_to_wall(Ns wall_ns, Result& result) {
  const auto calls = static_cast<double>(result.calls_per_sample);
  const std::size_t counted = result.steps.size() - result.source->left_out.size();
  std::vector<double> walls;
  walls.reserve(counted);
  for (std::size_t i = 0; i < counted; ++i) {
    walls.push_back(static_cast<double>(result.steps[i].wall_ns) / calls);
  }
  if (const double usual_ns = stats::median(walls); static_cast<double>(wall_ns) < usual_ns) {
    throw InputError(fmt::format(
        "--wall {} is shorter than the {} of a step in {}; give the time of one whole step",
        format_duration(static_cast<double>(wall_ns)), format_duration(usual_ns),
        result.source->path));
  }

  Ns total = 0;
  Gap largest{.kind = "outside_timeline"};
  for (std::size_t i = 0; i < counted; ++i) {
    StepLedger& step = result.steps[i];
    const Ns extra = std::max<Ns>(wall_ns * result.calls_per_sample - step.wall_ns, 0);
    if (extra > largest.duration_ns) largest = {largest.kind, step.index, step.wall_ns, extra};
    *step.ledger_ns[Category::unattributed] += extra;
    step.wall_ns += extra;
    walls[i] = static_cast<double>(step.wall_ns) / calls;
    total += extra;
  }
  *result.ledger_ns[Category::unattributed] += total;
  if (result.device_diagnosis) *result.device_diagnosis->idle_ns[Category::unattributed] += total;
  result.source->outside_timeline_ns = total;
  result.samples_ns = std::move(walls);
  result.notes.emplace_back("the step time is the one given with --wall");
  if (total == 0) return;
  result.gaps.insert(
      std::ranges::lower_bound(result.gaps, largest.duration_ns, std::greater{}, &Gap::duration_ns),
      largest);
}

}  // namespace stepbench
