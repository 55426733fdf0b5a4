#include "stepbench/harness/loop/lone_steps.hpp"

#include <algorithm>
#include <functional>

#include "stepbench/stats/series.hpp"

namespace stepbench {
namespace {

// Any machine stalls for a few milliseconds now and then.
constexpr double least_excess_ns = 5e6;
// In this many steps, a cost that comes every 20th step or more often is seen twice.
constexpr std::size_t enough_to_recur = 40;

struct Excess {
  const TimedStep* step;
  double usual_ns;
  double excess_ns;
};

// The largest first. Tracing slows every step, so traced steps have a median of their own.
std::vector<Excess> excesses_of(std::span<const TimedStep> steps) {
  std::vector<Excess> excesses;
  for (const bool traced : {false, true}) {
    const auto alike = [&](const TimedStep& step) {
      return (step.phase == Phase::traced) == traced;
    };
    std::vector<double> times;
    for (const TimedStep& step : steps) {
      if (alike(step)) times.push_back(step.wall_ns);
    }
    if (times.size() < 3) continue;
    const double usual_ns = stats::median(times);
    bool warming_up = true;
    for (const TimedStep& step : steps) {
      warming_up = warming_up && step.phase == Phase::warmup && step.wall_ns > 2 * usual_ns;
      if (alike(step) && !warming_up)
        excesses.push_back({&step, usual_ns, step.wall_ns - step.preempted_ns - usual_ns});
    }
  }
  std::ranges::sort(excesses, std::greater{}, &Excess::excess_ns);
  return excesses;
}

}  // namespace

std::vector<StepApart> lone_steps(std::span<const TimedStep> steps) {
  const std::vector<Excess> excesses = excesses_of(steps);
  // With few steps, only a very large cost is unlikely to be one that recurs.
  const double least_multiple = steps.size() >= enough_to_recur ? 1 : 10;
  std::vector<StepApart> lone;
  for (std::size_t i = 0; i + 1 < excesses.size(); ++i) {
    const auto& [step, usual_ns, excess_ns] = excesses[i];
    if (excess_ns < std::max(least_excess_ns, least_multiple * usual_ns) ||
        excess_ns < 4 * excesses[i + 1].excess_ns) {
      break;
    }
    if (step->phase != Phase::warmup) lone.push_back({step->index, step->wall_ns, usual_ns});
  }
  std::ranges::sort(lone, {}, &StepApart::index);
  return lone;
}

}  // namespace stepbench
