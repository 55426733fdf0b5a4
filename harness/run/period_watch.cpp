#include "stepbench/harness/run/period_watch.hpp"

#include <vector>

#include "stepbench/ledger/figures/periods.hpp"

namespace stepbench {

bool PeriodWatch::covered(const Facts& facts, Ns elapsed_ns) {
  const std::int64_t taken = std::ssize(facts.samples_ns);
  if (taken < next_look_) return false;
  next_look_ = samples_needed(facts, elapsed_ns);
  return taken >= next_look_;
}

std::int64_t PeriodWatch::samples_needed(const Facts& facts, Ns elapsed_ns) const {
  const std::int64_t taken = std::ssize(facts.samples_ns);
  const std::int64_t earlier = facts.warmup.calls / facts.calls_per_sample;
  for (const std::int64_t calls : {calls_to_look_at, std::int64_t{100}}) {
    const std::int64_t wanted = calls / facts.calls_per_sample - earlier;
    if (wanted > taken && elapsed_ns / taken * wanted <= max_time_ns_ / 2) return wanted;
  }

  const std::vector<double> series = consecutive_samples(facts);
  const std::int64_t from_warmup = std::ssize(series) - taken;
  if (const auto stall = stats::find_open_stall(series, earlier - from_warmup))
    return static_cast<std::int64_t>(stall->length_needed) - from_warmup;
  const auto period = static_cast<std::int64_t>(stats::common_period(recurrences_in(facts)));
  return stats::round_up_to_periods(taken, period);
}

}  // namespace stepbench
