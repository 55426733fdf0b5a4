#pragma once

#include <map>
#include <vector>

#include "stepbench/ledger/attribution/places.hpp"

namespace stepbench::attribution {

using WorkId = std::uint32_t;
inline constexpr WorkId no_work = 0;

/// The calls of one op with one number type. Its figures are totals over the steps.
struct WorkTotal {
  NameId name = 0;
  NumberType type = NumberType::unknown;
  bool counted = false;
  bool matrix = false;  ///< if it is not counted: whether it may multiply matrices
  double calls = 0;
  double flops = 0;
  double bytes = 0;
  double device_ns = 0;
  double worker_ns = 0;  ///< in full, also where ops on several threads overlap
};

struct LayerWork {
  std::map<NumberType, double> flops{};  ///< of matrix products
  double bytes = 0;
  std::vector<WorkId> uncounted{};  ///< that may multiply matrices
};

/// The FLOPs and bytes of the steps' ops. Of nested ops that have a count, the outermost counts.
struct OpCounts {
  std::vector<WorkTotal> totals{{}};   ///< by id
  std::vector<WorkId> of_events{};     ///< the op that each event works for
  std::vector<LayerWork> of_layers{};  ///< without the layers within

  WorkId of(EventIndex event) const { return event == no_event ? no_work : of_events[event]; }
};

OpCounts count_ops(const Places& places);

}  // namespace stepbench::attribution
