#include "stepbench/ledger/prediction/feed.hpp"

#include <algorithm>

namespace stepbench::prediction {
namespace {

// Workers take the batches in turn, and each starts one only when the queue has room for it. So a
// slow batch stalls the step if the queue runs out, even where the workers keep up on average.
double period_with_queue(const Supply& supply, double batch_ns, double step_ns) {
  const auto workers = static_cast<std::size_t>(supply.workers);
  const std::size_t room = workers * static_cast<std::size_t>(supply.depth);
  const std::size_t cycle = supply.pattern.size() * workers;
  const std::size_t half = (std::max<std::size_t>(8 * room, 256) / cycle + 1) * cycle;
  std::vector<double> free_ns(workers);
  std::vector<double> taken_ns(2 * half + 1);
  for (std::size_t i = 0; i < taken_ns.size(); ++i) {
    double& made_ns = free_ns[i % workers];
    made_ns = std::max(made_ns, i < room ? 0 : taken_ns[i - room]) +
              batch_ns * supply.pattern[i % supply.pattern.size()];
    taken_ns[i] = std::max(made_ns, i == 0 ? 0 : taken_ns[i - 1] + step_ns);
  }
  return (taken_ns.back() - taken_ns[half]) / static_cast<double>(half);
}

}  // namespace

Fed feed_step(const Supply& supply, const Demand& demand, std::optional<double> cpus) {
  const auto workers = static_cast<double>(supply.workers);
  double supplied_ns = supply.parallel_ns / workers + supply.serial_ns;
  if (!supply.pattern.empty())
    supplied_ns =
        std::max(supplied_ns, period_with_queue(supply, supplied_ns * workers, demand.step_ns));
  const double computed_ns = cpus ? (supply.cpu_ns + demand.cpu_ns) / *cpus : 0;

  const double step_ns = std::max({demand.step_ns, supplied_ns, computed_ns});
  return {step_ns, step_ns <= 1.02 * demand.step_ns ? Fed::Limit::step
                   : computed_ns >= 0.98 * step_ns  ? Fed::Limit::cpus
                                                    : Fed::Limit::producers};
}

}  // namespace stepbench::prediction
