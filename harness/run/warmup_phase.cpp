#include "stepbench/harness/run/warmup_phase.hpp"

#include <algorithm>

#include "stepbench/stats/steady_state.hpp"
#include "stepbench/support/interrupt.hpp"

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

void warm_up(Pacer& pacer, SampleKeeper& keeper, const RunOptions& options, Warmup& warmup) {
  if (options.warmup == 0) return;
  StepTimer& timer = pacer.timer();
  bool traced = !options.trace_steps;
  keeper.time_first_call(pacer, Phase::warmup, traced);
  warmup.calls = 1;
  // The time cap starts after the first call, which may compile for a minute.
  SteadyWatch watch{timer.now(), options.max_warmup.count(), options.precision};
  for (bool arrived = true;;) {
    if (traced && timer.used_more_than(0.25)) {
      timer.discard_trace();  // the cap is for the measured steps
      traced = false;
    }
    const bool done = options.warmup ? warmup.calls == *options.warmup
                                     : arrived && watch.done(warmup.samples_ns, timer.now());
    if (done || interrupted()) return;
    if (!options.warmup && !starts_cold(options) && warmup.calls == calls_always_timed) {
      const stats::Series samples = warmup.samples_ns;
      const double step_ns = stats::median(samples.last(std::min<std::size_t>(samples.size(), 16)));
      warmup.stride =
          static_cast<std::int64_t>(std::max(1.0, sample_every_ns / std::max(step_ns, 1.0)));
    }
    // The last call fills the device's queue for the first measured one.
    if (options.warmup == warmup.calls + 1 && warmup.calls > 1) pacer.stop_learning();
    const std::int64_t together = pacer.runs_ahead() ? warmup.stride : 1;
    timer.skip(pacer.workload(), warmup.stride - together);
    warmup.calls += warmup.stride - 1;
    traced = traced && warmup.calls < most_traced_calls;
    arrived = keeper.keep(pacer.time(Phase::warmup, warmup.calls, traced, together));
    ++warmup.calls;
    if (arrived) timer.progress({"warming up", warmup.calls, options.warmup});
  }
}

}  // namespace stepbench
