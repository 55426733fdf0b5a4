#pragma once

#include <string>
#include <vector>

#include "stepbench/stats/series.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// The step to expect after a change, in a steady loop. docs/what-if.md has the method.
struct Prediction {
  std::string change{};  ///< as `--change` takes it
  double step_ns = 0;
  stats::Interval range_ns{};
  double speedup = 1;
  double gain_ns = 0;     ///< negative where the change makes the step slower
  double changed_ns = 0;  ///< the work and waiting that it takes out of one step, hidden or not
  std::string subject{};  ///< what the change was taken to mean
  std::string limit{};    ///< what sets the step time afterwards
  std::vector<std::string> assumptions{};
  std::string proof{};  ///< the command that measures it, where a parameter makes the change

  /// Whether the step gets less than 1% faster.
  bool gains_nothing() const { return speedup < 1.01; }
};

STEPBENCH_FIELDS(Prediction) {
  STEPBENCH_FIELD(change, key);
  STEPBENCH_FIELD(step_ns, first);
  STEPBENCH_FIELD(range_ns, first);
  STEPBENCH_FIELD(speedup, first);
  STEPBENCH_FIELD(gain_ns, first);
  STEPBENCH_FIELD(changed_ns, first);
  STEPBENCH_FIELD(subject, first);
  STEPBENCH_FIELD(limit, first);
  STEPBENCH_FIELD(assumptions, first);
  STEPBENCH_FIELD(proof, first);
}

/// Why there is no prediction.
struct Refusal {
  std::string change{};  ///< empty where no change at all can be predicted
  std::string reason{};
};

STEPBENCH_FIELDS(Refusal) {
  STEPBENCH_FIELD(change, key);
  STEPBENCH_FIELD(reason, first);
}

}  // namespace stepbench
