#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/fields.hpp"

namespace stepbench {

/// Peaks that the user gives. They take the place of measured or listed ones.
struct GivenPeaks {
  std::optional<double> tflops{};  ///< of one device, for the number type in use
  std::optional<double> gigabytes_per_second{};
};

/// The counted calls of one op with one number type, in one step.
struct OpWork {
  std::string name{};
  std::string type{};
  bool matrix = false;  ///< only these count for the model's FLOPs
  double calls = 0;
  double ns = 0;  ///< on the device, if it launched any work there
  double flops = 0;
  double bytes = 0;
  std::string bound{};                    ///< compute or memory; empty without peaks
  std::optional<double> share_of_peak{};  ///< of the peak that bounds it
};
STEPBENCH_FIELDS(OpWork) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(type, key);
  STEPBENCH_FIELD(matrix, key);
  STEPBENCH_FIELD(calls, per_step);
  STEPBENCH_FIELD(ns, per_step);
  STEPBENCH_FIELD(flops, per_step);
  STEPBENCH_FIELD(bytes, per_step);
  STEPBENCH_FIELD(bound, first_set);
  STEPBENCH_FIELD(share_of_peak, per_step);
}

struct UncountedOp {
  std::string name{};
  double ns = 0;
  bool may_multiply = false;  ///< if not, only its bytes are missing
};
STEPBENCH_FIELDS(UncountedOp) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(ns, per_step);
  STEPBENCH_FIELD(may_multiply, most);
}

struct PeakRate {
  std::string type{};
  std::optional<double> flops_per_second{};  ///< empty where it is not known
};
STEPBENCH_FIELDS(PeakRate) {
  STEPBENCH_FIELD(type, key);
  STEPBENCH_FIELD(flops_per_second, mean);
}

/// The arithmetic of one step, against what the machine can do.
struct Compute {
  std::optional<double> flops{};  ///< of the matrix products that were counted, if any was
  double bytes = 0;
  /// If not, ops that may multiply matrices take over 1% of the step and have no count.
  bool complete = true;
  /// Over the whole step. This and `mfu` are empty if such ops take longer than the counted ones.
  std::optional<double> flops_per_second{};
  /// Model FLOPs utilisation: the share of the step that its products would take at the peaks.
  std::optional<double> mfu{};
  std::string bound{};  ///< what bounds most of the counted ops' time
  std::vector<PeakRate> peaks{};
  std::optional<double> peak_bytes_per_second{};
  std::string peaks_from{};  ///< empty if there are none
  std::vector<OpWork> ops{};
  std::vector<UncountedOp> uncounted{};
};
STEPBENCH_FIELDS(Compute) {
  STEPBENCH_FIELD(flops, per_step);
  STEPBENCH_FIELD(bytes, per_step);
  STEPBENCH_FIELD(complete, least);
  STEPBENCH_FIELD(flops_per_second, per_step);
  STEPBENCH_FIELD(mfu, per_step);
  STEPBENCH_FIELD(bound, first_set);
  STEPBENCH_FIELD(peaks, each);
  STEPBENCH_FIELD(peak_bytes_per_second, mean);
  STEPBENCH_FIELD(peaks_from, first_set);
  STEPBENCH_FIELD(ops, each);
  STEPBENCH_FIELD(uncounted, each);
}

}  // namespace stepbench
