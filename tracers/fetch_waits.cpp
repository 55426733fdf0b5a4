#include "stepbench/tracers/fetch_waits.hpp"

#include <algorithm>
#include <numeric>

namespace stepbench {

void add_fetch_waits(const Fetches& fetches, Trace& trace) {
  constexpr Ns longest_pause_ns = 50'000'000;
  auto next = std::ranges::lower_bound(trace.steps, fetches.paused_ns, {}, &Step::start_ns);
  const std::int64_t later = std::ranges::count(next, trace.steps.end(), false, &Step::resumed);
  if (next == trace.steps.begin() || later == 0 || fetches.taken % later != 0) return;
  const auto each = static_cast<std::size_t>(fetches.taken / later);
  --next;
  // Steps that are not in the trace may have run in a longer pause.
  const auto follows = [](const Step& step, Ns time) {
    return time - step.end_ns < std::max<Ns>(step.wall_ns() / 2, 1'000'000);
  };
  if (fetches.paused_ns - next->end_ns > longest_pause_ns) return;
  const NameId name = trace.names.intern(input_wait_counter);
  std::span<const Ns> gaps = fetches.gaps_ns;
  // The gaps within the last step have no step after them to be counted against.
  gaps = gaps.first(gaps.size() - std::min(gaps.size(), each - 1));
  for (; gaps.size() >= each && next != trace.steps.begin(); --next) {
    const Step& step = *std::prev(next);
    if (step.phase != Phase::measured || next->resumed || !follows(step, next->start_ns)) break;
    const std::span own = gaps.last(each);
    const Ns wait_ns = next->start_ns - step.start_ns - std::reduce(own.begin(), own.end());
    trace.counters.push_back({step.start_ns, name, static_cast<double>(wait_ns)});
    gaps = gaps.first(gaps.size() - each);
  }
  std::ranges::stable_sort(trace.counters, {}, &CounterSample::time_ns);
}

}  // namespace stepbench
