#include "stepbench/harness/compare/paired_round.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/ledger/figures/paired_rounds.hpp"
#include "stepbench/stats/steady_state.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

// Of each arm: enough for a ledger, and quick to pass to another process.
constexpr std::int64_t traced_samples = 100;

using Sides = std::vector<Measurement>;

// Returns each arm's step time at the end.
std::vector<double> warm_arms(Arms& arms, const RoundOptions& options, Sides& sides) {
  const Ns until = options.clock() + options.duration_ns / 10;
  std::vector<double> step_ns(arms.size());
  const std::int64_t wanted = std::max<std::int64_t>(options.warmup.value_or(0), 1);
  for (std::int64_t done = 0, samples = 1; !interrupted();
       samples = std::min<std::int64_t>(2 * samples, 1024)) {
    if (options.warmup) samples = std::min(samples, wanted - done);
    for (std::size_t arm = 0; arm < arms.size(); ++arm) {
      step_ns[arm] = stats::median(arms.run(arm, {.samples = samples}));
      sides[arm].warmup.calls += samples;
    }
    done += samples;
    // The first call says little about the next: it may have compiled for seconds.
    const double slowest = std::ranges::max(step_ns);
    const bool enough = done > (slowest < 1e6 ? 3 : 1);
    const auto next_ns =
        static_cast<Ns>(2 * static_cast<double>(samples * std::ssize(step_ns)) * slowest);
    if (options.warmup ? done == wanted : enough && options.clock() + next_ns >= until) break;
  }
  return step_ns;
}

// Short blocks pair best, because the machine's load has no time to change between them. But a
// block must last until the caches are warm again, and a bursty workload's queue has its usual
// length.
std::vector<Block> plan_blocks(const std::vector<double>& step_ns, bool bursty, bool cold_cache) {
  std::vector<Block> blocks;
  double slowest = 1;
  for (const double step : step_ns) {
    const std::int64_t calls = cold_cache ? 1 : calls_for_clock(step);
    const auto fitting = [&](double ns) {
      return static_cast<std::int64_t>(ns / std::max(step, 1.0));
    };
    blocks.push_back({.lead_in = bursty        ? std::min<std::int64_t>(fitting(30e6), 4)
                                 : step < 20e6 ? calls
                                               : 0,
                      .calls_per_sample = calls});
    slowest = std::max(slowest, std::min(step * static_cast<double>(calls), std::max(step, 50e3)));
  }
  const double samples = bursty ? std::clamp(60e6 / slowest, 1.0, 16.0)
                                : std::max(std::clamp(20e6 / slowest, 1.0, 4.0), 200e3 / slowest);
  for (Block& block : blocks) block.samples = static_cast<std::int64_t>(samples);
  return blocks;
}

void run_blocks(Arms& arms, std::vector<Block> blocks, const RoundOptions& options, Ns until,
                Sides& sides) {
  std::mt19937_64 random{options.seed};
  std::vector<std::size_t> order(arms.size());
  std::iota(order.begin(), order.end(), 0);
  // A pilot's first blocks may turn out to be warm-up, and must not be in the ledger then.
  const Ns trace_from = options.pilot ? until - (until - options.clock()) / 4 : 0;
  std::int64_t traced = 0;
  for (Ns now = options.clock(), turn = 0;
       !interrupted() && (turn == 0 || now + turn / 2 < until);) {
    const bool trace = traced < traced_samples && now + 2 * turn >= trace_from;
    std::ranges::shuffle(order, random);
    std::vector<std::vector<double>> samples(arms.size());
    for (const std::size_t arm : order) {
      blocks[arm].traced = trace;
      samples[arm] = arms.run(arm, blocks[arm]);
    }
    for (const std::size_t arm : order) {
      std::ranges::copy(samples[arm], std::back_inserter(sides[arm].samples_ns));
    }
    traced += trace ? blocks.front().samples : 0;
    const Ns before = std::exchange(now, options.clock());
    turn = std::max<Ns>(now - before, 1);
  }
}

// The number of blocks at the start in which an arm was still warming up. A busy machine slows the
// first blocks too, but by less than a factor of two, and without changing the ratio.
std::size_t blocks_of_warmup(const Sides& sides, std::int64_t block) {
  std::size_t blocks = 0;
  for (std::size_t arm = 0; arm < sides.size(); ++arm) {
    const std::vector<double> medians = block_medians(sides[arm].samples_ns, block);
    const std::size_t cut = stats::find_steady_state(medians).from;
    if (cut <= blocks) continue;
    const auto change = [&](stats::Series logs) {
      return std::abs(stats::median(logs.first(cut)) - stats::median(logs.subspan(cut)));
    };
    if (change(stats::logarithms(medians)) > std::log(2) ||
        change(block_log_ratios(sides[std::max<std::size_t>(arm, 1)].samples_ns,
                                sides[0].samples_ns, block)) > 0.1) {
      blocks = cut;
    }
  }
  return blocks;
}

// Returns the warm-up calls that later rounds need, if any blocks were cut.
std::optional<std::int64_t> cut_warmup(Sides& sides, const std::vector<Block>& blocks) {
  const auto cut = static_cast<std::int64_t>(blocks_of_warmup(sides, blocks.front().samples));
  if (cut == 0) return std::nullopt;
  std::int64_t needed = 0;
  for (std::size_t arm = 0; arm < blocks.size(); ++arm) {
    const Block& block = blocks[arm];
    Measurement& side = sides[arm];
    side.samples_ns.erase(side.samples_ns.begin(), side.samples_ns.begin() + cut * block.samples);
    side.warmup.calls += cut * (block.lead_in + block.samples * block.calls_per_sample);
    needed = std::max(needed, side.warmup.calls);
  }
  return needed + needed / 4;
}

}  // namespace

Round run_round(Arms& arms, const RoundOptions& options) {
  Round round;
  round.bursty = arms.bursty();
  Sides sides(arms.size(), new_measurement("run", ""));
  const Ns start = options.clock();
  try {
    const auto blocks =
        plan_blocks(warm_arms(arms, options, sides), round.bursty, options.cold_cache);
    round.block = blocks.front().samples;
    for (std::size_t arm = 0; arm < arms.size(); ++arm)
      sides[arm].calls_per_sample = blocks[arm].calls_per_sample;
    // However long the warm-up took, there is time left to measure.
    const Ns until =
        std::max(start + options.duration_ns, options.clock() + options.duration_ns / 2);
    run_blocks(arms, blocks, options, until, sides);
    if (options.pilot && !options.warmup) round.needs_warmup = cut_warmup(sides, blocks);
    if (interrupted()) mark_incomplete(round, nullptr);
  } catch (...) {
    mark_incomplete(round, std::current_exception());
  }

  for (Measurement& side : sides) inherit_incompleteness(round, side);
  const Ns turns_end = options.clock();
  try {
    round.arms = arms.finish(sides, options.pilot);
  } catch (...) {
    // The arms cannot be asked any more, but their samples are here.
    mark_incomplete(round, std::current_exception());
    for (Measurement& side : sides) {
      side.order = SampleOrder::in_turns;
      round.arms.push_back(finish(std::move(side)));
    }
  }
  for (const Result& arm : round.arms) {
    inherit_incompleteness(arm, round);
    if (arm.traced_pass) round.explaining_ns = options.clock() - turns_end;
  }
  return round;
}

}  // namespace stepbench
