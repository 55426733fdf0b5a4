#include "stepbench/harness/workload.hpp"

namespace stepbench {

void describe(const Workload& workload, Result& result) {
  const WorkloadTraits traits = workload.traits();
  result.notes.insert(result.notes.begin(), traits.notes.begin(), traits.notes.end());
  if (result.stats.mean_ns > 0) {
    result.throughput = {traits.items_per_step * 1e9 / result.stats.mean_ns, traits.items};
  }
}

}  // namespace stepbench
