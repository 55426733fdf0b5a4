#pragma once

#include <cstdint>
#include <string>

#include "stepbench/support/clock.hpp"

namespace stepbench {

/// The work of one step, for the throughput.
struct Items {
  double per_step = 1;
  std::string unit = "steps";
};

/// What steps have reported with `count_items`.
struct ItemCount {
  double total = 0;
  const char* unit = nullptr;  ///< null if none did, and empty if they named no unit
  std::int64_t calls = 0;      ///< that the total is of

  void add(const ItemCount& more, std::int64_t its_calls) {
    total += more.total;
    calls += its_calls;
    if (more.unit != nullptr) unit = more.unit;
  }
};

/// What one step has reported with `token_ready`.
struct TokenCount {
  std::int64_t count = 0;
  Ns first_ns = 0;
  Ns last_ns = 0;
};

/// The mean of what the steps reported or, if they reported nothing, what the workload `declared`.
Items items_of(const ItemCount& counted, const Items& declared);

}  // namespace stepbench
