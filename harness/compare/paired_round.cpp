#include "stepbench/harness/compare/paired_round.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <utility>
#include <vector>

#include "stepbench/harness/compare/survey.hpp"
#include "stepbench/harness/finish.hpp"

namespace stepbench {
namespace {

// Of each arm: enough for a ledger, and quick to pass to another process.
constexpr std::int64_t traced_samples = 100;

struct FirstCalls {
  bool any_resets = false;
  bool any_runs_ahead = false;
  bool all_time_device = true;
};

FirstCalls make_first_calls(Turns& turns, bool keep_outputs) {
  FirstCalls found;
  for (std::size_t arm = 0; arm < turns.records.size(); ++arm) {
    Probe probe = turns.probe(arm);
    found.any_resets |= probe.resets;
    found.any_runs_ahead |= probe.runs_ahead;
    found.all_time_device &= probe.times_device;
    if (keep_outputs) turns.records[arm].outputs.push_back(std::move(probe.output));
  }
  return found;
}

void compare_on_device(Turns& turns, const RoundTask& task) {
  constexpr int fewest_pairs = 10;
  constexpr int most_pairs = 400;
  const Arms& arms = turns.arms();
  const Ns until = arms.now() + task.duration_ns / 5;
  for (int pairs = 0; pairs < most_pairs && !arms.stopped(); ++pairs) {
    if ((pairs >= fewest_pairs && arms.now() >= until) || !turns.take_on_device()) return;
  }
}

// Shows whether a step's output changes from call to call. Every arm makes the call, whatever it
// returns, since that may differ between the ranks of a job.
void make_last_calls(Turns& turns) {
  for (std::size_t arm = 0; arm < turns.records.size(); ++arm)
    turns.records[arm].outputs.push_back(turns.probe(arm).output);
}

void warm_up_by_plan(Turns& turns, const RoundTask& task) {
  const Plan& plan = turns.plan = *task.plan;
  for (std::int64_t calls = 1; task.time_warmup && calls < plan.arms[0].warmup; calls *= 2) {
    for (std::size_t arm = 0; arm < plan.arms.size(); ++arm) turns.warm_timed(arm, calls);
  }
  const double share_of_turn = plan.turn_ns > 0 && !task.warmup
                                   ? static_cast<double>(task.duration_ns) / 10 / plan.turn_ns
                                   : 0;
  const auto in_a_tenth =
      static_cast<std::int64_t>(share_of_turn * static_cast<double>(plan.block));
  for (std::size_t arm = 0; arm < plan.arms.size() && !turns.arms().stopped(); ++arm) {
    std::int64_t samples = in_a_tenth;
    if (!task.warmup) {
      // A periodic cost is dearer the first time, as when an optimizer makes its state.
      for (const PeriodicCost& cost : plan.arms[arm].costs)
        samples = std::max(samples, cost.period + 1);
    }
    const std::int64_t calls =
        std::max(plan.arms[arm].warmup, samples * plan.arms[arm].calls_per_sample);
    // In pieces, so that Ctrl-C is noticed.
    const std::int64_t piece = 64 * plan.arms[arm].calls_per_sample;
    for (std::int64_t left = calls - turns.records[arm].calls; left > 0 && !turns.arms().stopped();
         left -= piece)
      turns.warm(arm, {.skip = std::min(left, piece) - 1});
  }
}

void measure(Turns& turns, const RoundTask& task, Ns until) {
  const Arms& arms = turns.arms();
  const Ns start = arms.now();
  for (std::int64_t samples = 0; !arms.stopped(); samples += turns.plan.block) {
    const Ns now = arms.now();
    const bool owed =
        turns.count() < task.wanted_turns || turns.count() * turns.plan.block < task.wanted_samples;
    if (samples > 0 && now + turns.mean_ns() / 2 >= until &&
        !(owed && now - start + turns.mean_ns() <= task.spare_ns)) {
      return;
    }
    turns.take(samples < traced_samples);
  }
}

void note_layout_biases(Turns& turns) {
  std::vector<double> step_ns;
  step_ns.reserve(turns.samples_ns.size());
  for (const std::vector<double>& samples : turns.samples_ns)
    step_ns.push_back(stats::median(samples));
  const std::vector<double> biases = turns.arms().layout_biases(step_ns);
  for (std::size_t arm = 0; arm < biases.size(); ++arm)
    turns.records[arm].layout_bias = biases[arm];
}

void take_turns(Turns& turns, const RoundTask& task) {
  const Arms& arms = turns.arms();
  const Ns start = arms.now();
  const FirstCalls first = make_first_calls(turns, task.check_outputs);
  turns.plan.runs_ahead = first.any_runs_ahead;
  if (task.plan) {
    warm_up_by_plan(turns, task);
    // However long the warm-up took, there is time left to measure.
    measure(turns, task, std::max(start + task.duration_ns, arms.now() + task.duration_ns / 2));
  } else {
    Survey survey{turns, task};
    survey.make_plan(start, task.single_calls || first.any_resets);
    const Ns least_ns = std::min(task.duration_ns - task.survey_ns, task.duration_ns / 5);
    const Ns last_calls_ns = turns.mean_ns() / turns.plan.block;
    measure(turns, task, std::max(start + task.duration_ns, arms.now() + least_ns) - last_calls_ns);
    turns.plan.turn_ns = static_cast<double>(turns.mean_ns());
    survey.close();
  }
  if (first.all_time_device) compare_on_device(turns, task);
}

std::vector<Measurement> sides_of(Turns& turns, const Outcome& outcome) {
  std::vector<Measurement> sides;
  for (std::size_t arm = 0; arm < turns.records.size(); ++arm) {
    const ArmPlan& plan = turns.plan.arms[arm];
    Measurement& side = sides.emplace_back(new_measurement("run", ""));
    side.order = SampleOrder::in_turns;
    side.warmup.calls = turns.records[arm].calls - turns.calls_after(arm, 0);
    side.calls_per_sample = plan.calls_per_sample;
    if (plan.calls_per_sample == 1) side.periodic_costs = plan.costs;
    side.samples_ns = turns.samples_ns[arm];
    inherit_incompleteness(outcome, side);
  }
  return sides;
}

}  // namespace

Round run_round(Arms& arms, const RoundTask& task, Journal* journal) {
  Round round;
  Turns turns{arms, static_cast<std::uint64_t>(task.seed), journal};
  std::vector<Measurement> sides;
  try {
    take_turns(turns, task);
    if (arms.stopped()) mark_incomplete(round, nullptr);
    sides = sides_of(turns, round);
    if (round.complete && task.check_outputs) make_last_calls(turns);
    if (round.complete && task.one_process) note_layout_biases(turns);
  } catch (...) {
    mark_incomplete(round, std::current_exception());
    sides = sides_of(turns, round);
  }

  const Ns turns_end = now_ns();
  try {
    round.arms = arms.finish(sides, task.explain);
  } catch (...) {
    // The arms cannot be asked any more, but their samples are here.
    mark_incomplete(round, std::current_exception());
    for (Measurement& side : sides) round.arms.push_back(finish(std::move(side)));
  }
  for (const Result& arm : round.arms) {
    inherit_incompleteness(arm, round);
    if (arm.traced_pass) round.explaining_ns = now_ns() - turns_end;
  }
  round.plan = std::move(turns.plan);
  round.records = std::move(turns.records);
  return round;
}

}  // namespace stepbench
