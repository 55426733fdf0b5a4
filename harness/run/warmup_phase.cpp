#include "stepbench/harness/run/warmup_phase.hpp"

#include <algorithm>

#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/stats/steady_state.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/tracers/os/thread_counters.hpp"

namespace stepbench {
namespace {

// A step can look steady at first and change later: compilers and frequency governors act after 100
// ms and more. This is long enough for such a change, and to see that the new level holds.
constexpr Ns shortest_warmup_ns = 400'000'000;
constexpr std::int64_t most_traced_calls = 200;
// Shorter steps are timed only now and then, so that the samples stay few.
constexpr double sample_every_ns = 50'000;

// Decides when an automatic warm-up has gone on long enough.
class SteadyWatch {
 public:
  SteadyWatch(Ns now, Ns cap_ns, double precision)
      : precision_{precision}, give_up_ns_{now + cap_ns}, next_look_ns_{now + shortest_warmup_ns} {}

  bool done(stats::Series samples, Ns now) {
    if (now >= give_up_ns_) return true;
    if (now < next_look_ns_ || samples.size() < stats::fewest_for_steady_state) return false;
    next_look_ns_ = now + shortest_warmup_ns / 4;
    // A slow decay has only begun by now, so look for a smaller change than the one that matters.
    const stats::SteadyState state = stats::find_steady_state(samples, precision_ / 4);
    const std::size_t half = samples.size() / 2;
    if (state.shape == stats::Shape::steady) return state.from <= half;
    // A small shift is no reason to wait once the new level holds.
    if (state.gradual || state.swing >= 0.15) return false;
    const stats::SteadyState late = stats::find_steady_state(samples.last(half), precision_);
    return late.shape == stats::Shape::steady && late.from == 0;
  }

 private:
  double precision_;
  Ns give_up_ns_;
  Ns next_look_ns_;
};

}  // namespace

double time_first_call(StepTimer& timer, Workload& workload, Phase phase, bool traced,
                       Facts& facts) {
  const std::int64_t memory_before = resident_bytes();
  const double wall_ns = timer.time(workload, phase, 0, traced);
  facts.first_call = {.wall_ns = wall_ns,
                      .os = timer.last_usage(),
                      .memory_growth_bytes = resident_bytes() - memory_before};
  return wall_ns;
}

void warm_up(StepTimer& timer, Workload& workload, const RunOptions& options, Facts& facts) {
  if (options.warmup == 0) return;
  Warmup& warmup = facts.warmup;
  bool traced = !options.trace_steps;
  warmup.samples_ns.push_back(time_first_call(timer, workload, Phase::warmup, traced, facts));
  warmup.calls = 1;
  // The time cap starts after the first call, which may compile for a minute.
  SteadyWatch watch{timer.now(), options.max_warmup.count(), options.precision};
  while (true) {
    if (options.journal != nullptr)
      options.journal->extend(Entry::warmup, {warmup.samples_ns.back()});
    if (traced && timer.used_more_than(0.25)) {
      timer.discard_trace();  // the cap is for the measured steps
      traced = false;
    }
    const bool done = options.warmup ? warmup.calls == *options.warmup
                                     : watch.done(warmup.samples_ns, timer.now());
    if (done || interrupted()) return;
    if (!options.warmup && !options.cold_cache && warmup.calls == calls_always_timed) {
      const double step_ns = stats::median(stats::Series{warmup.samples_ns}.last(16));
      warmup.stride =
          static_cast<std::int64_t>(std::max(1.0, sample_every_ns / std::max(step_ns, 1.0)));
    }
    timer.skip(workload, warmup.stride - 1);
    warmup.calls += warmup.stride - 1;
    traced = traced && warmup.calls < most_traced_calls;
    warmup.samples_ns.push_back(timer.time(workload, Phase::warmup, warmup.calls, traced));
    ++warmup.calls;
    timer.progress({"warming up", warmup.calls, options.warmup});
  }
}

}  // namespace stepbench
