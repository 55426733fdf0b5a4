#pragma once

#include <optional>
#include <vector>

#include "stepbench/ledger/attribution/op_counts.hpp"
#include "stepbench/ledger/breakdown/savings.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench::attribution {

/// A class of the step's instants.
struct ShareKey {
  PlaceId place = 0;
  StepPhase phase = StepPhase::rest;
  Category row = Category::unattributed;
  bool on_device = false;
  NameId op = no_name;  ///< the innermost event, if it claims time
  WorkId work = no_work;
  std::uint32_t spot = 0;  ///< where the step's thread was when this ran, or when it was launched

  bool operator==(const ShareKey&) const = default;
};

struct Share : ShareKey {
  double ns = 0;  ///< of one mean measured step
  double traced_ns = 0;
};

/// Splits the steps by the ledger's own partition, and scales the parts to the breakdown. Together
/// they make one step, without any time in a queue. `calls` is the number of calls in the steps.
std::vector<Share> share_out(const Places& places, const OpCounts& counts, double calls,
                             const std::optional<breakdown::Correction>& correction,
                             const Result& result);

}  // namespace stepbench::attribution
