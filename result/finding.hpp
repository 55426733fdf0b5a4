#pragma once

#include <optional>
#include <string>
#include "stepbench/result/prediction.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// Something in a result that deserves action. docs/results.md lists the codes.
struct Finding {
  std::string code{};
  std::string message{};  ///< the evidence
  std::string remedy{};
  double stake_ns = 0;  ///< time per step that could be won, or by which the figures may be off
  /// "rule" for one of stepbench's rules, "workload" for one that `Workload::explain` added. Empty
  /// in files of version 0.1.
  std::string origin{};
  /// The remedy as a change that `bench whatif` takes. Empty where it only improves the
  /// measurement.
  std::string change{};
  /// For that change. With one, `stake_ns` is the predicted gain.
  std::optional<Prediction> prediction{};
};
STEPBENCH_FIELDS(Finding) {
  STEPBENCH_FIELD(code, key);
  STEPBENCH_FIELD(message, first);
  STEPBENCH_FIELD(remedy, first);
  STEPBENCH_FIELD(stake_ns, first);
  STEPBENCH_FIELD(origin, key);
  STEPBENCH_FIELD(change, first);
  STEPBENCH_FIELD(prediction, first);
}

}  // namespace stepbench
