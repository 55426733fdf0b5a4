#include "stepbench/result/ledger.hpp"

namespace stepbench {

Ns total_ns(const Ledger& ledger) {
  Ns total = 0;
  for (const std::optional<Ns>& time : ledger.values) total += time.value_or(0);
  return total;
}

double share_of(const Ledger& ledger, Category row) {
  const Ns total = total_ns(ledger);
  return total == 0 ? 0 : static_cast<double>(ledger[row].value_or(0)) / static_cast<double>(total);
}

void accumulate(Ledger& sum, const Ledger& part) {
  for (const Category row : ledger_rows) {
    if (part[row]) sum[row] = sum[row].value_or(0) + *part[row];
  }
}

double BetweenSteps::per_step_ns() const {
  return steps > 0 ? static_cast<double>(total_ns) / static_cast<double>(steps) : 0;
}

}  // namespace stepbench
