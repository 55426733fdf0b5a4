#pragma once

#include <optional>
#include <vector>

#include "stepbench/harness/journal/log_format.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Where a measurement stood at the last entry of its journal.
struct Snapshot {
  Result whole{};
  std::vector<Result> finished{};
  std::optional<Measurement> open_run{};
  std::vector<Round> rounds{};
  Round open_round{};  ///< without arms if there is none
};

/// Throws InputError for entries that no measurement would have written.
Snapshot snapshot_of(const journal::Contents& contents);

}  // namespace stepbench
