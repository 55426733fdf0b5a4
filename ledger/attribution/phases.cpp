#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "stepbench/ledger/attribution/views.hpp"

namespace stepbench::attribution {

void add_phases(const Split& split, Result& result) {
  std::map<StepPhase, double> times{{StepPhase::rest, 0}};
  for (const Share& share : split.shares) times[share.phase] += share.ns;
  if (times.size() == 1) return;
  times[StepPhase::rest] += result.breakdown_basis.queueing_ns;
  for (const auto& [phase, ns] : times) result.phases.push_back({std::string{name_of(phase)}, ns});
}

void add_update(const Split& split, Result& result) {
  const Places& places = split.places;
  const Trace& trace = places.trace();
  std::set<std::int64_t> updating;
  for (const Event& event : trace.events) {
    if (places.meaning(event).phase != StepPhase::optimizer) continue;
    const Step* step = step_at(places.steps(), event.start_ns);
    if (step != nullptr && !trace.names[event.name].starts_with("Optimizer.zero_grad"))
      updating.insert(step->index);
  }
  if (updating.size() < 2 || result.calls_per_sample > 1) return;
  // An epoch's last update may come early, so take the usual distance.
  std::vector<std::int64_t> distances(updating.size());
  std::adjacent_difference(updating.begin(), updating.end(), distances.begin());
  distances.erase(distances.begin());
  std::ranges::sort(distances);
  const std::int64_t period = distances[distances.size() / 2];
  const std::int64_t updates = period > 1 ? std::ssize(result.samples_ns) / period : 0;
  if (updates == 0 || result.latency) return;
  const double total_ns =
      std::reduce(result.samples_ns.end() - updates * period, result.samples_ns.end());
  result.update = {period, total_ns / static_cast<double>(updates)};
}

}  // namespace stepbench::attribution
