#include "stepbench/harness/compare/paired_round.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/stats/steady_state.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

constexpr std::int64_t traced_samples =
    100;  // of each arm; enough for a ledger, and quick to pass on

std::size_t block_length(const Result& round) {
  return static_cast<std::size_t>(std::get<std::int64_t>(round.settings.at("block")));
}

std::vector<double> block_medians(const Result& round, std::size_t arm) {
  std::vector<double> medians;
  const std::size_t length = block_length(round);
  for (stats::Series rest = round.arms[arm].samples_ns; !rest.empty();
       rest = rest.subspan(length)) {
    medians.push_back(stats::median(rest.first(length)));
  }
  return medians;
}

// Returns each arm's step time at the end.
std::vector<double> warm_arms(Arms& arms, const RoundOptions& options, Result& round) {
  const Ns until = options.clock() + options.duration_ns / 10;
  std::vector<double> step_ns(arms.size());
  const std::int64_t wanted = std::max<std::int64_t>(options.warmup.value_or(0), 1);
  for (std::int64_t done = 0, samples = 1; !interrupted();
       samples = std::min<std::int64_t>(2 * samples, 1024)) {
    if (options.warmup) samples = std::min(samples, wanted - done);
    for (std::size_t arm = 0; arm < arms.size(); ++arm) {
      step_ns[arm] = stats::median(arms.run(arm, {.samples = samples}));
      round.arms[arm].warmup.calls += samples;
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

// Short blocks pair best, as the machine has no time to change in between. But each has to outlast
// the effects of switching, and a bursty workload's queue has to run as it would undisturbed.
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
                Result& round) {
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
      std::ranges::copy(samples[arm], std::back_inserter(round.arms[arm].samples_ns));
    }
    traced += trace ? blocks.front().samples : 0;
    const Ns before = std::exchange(now, options.clock());
    turn = std::max<Ns>(now - before, 1);
  }
}

// The blocks at the start in which an arm was still warming up. A slow spell of the machine looks
// the same, but leaves the ratio alone and is less than twice as slow.
std::size_t blocks_of_warmup(const Result& round) {
  std::size_t blocks = 0;
  for (std::size_t arm = 0; arm < round.arms.size(); ++arm) {
    const std::vector<double> medians = block_medians(round, arm);
    const std::size_t cut = stats::find_steady_state(medians).from;
    if (cut <= blocks) continue;
    const auto change = [&](stats::Series logs) {
      return std::abs(stats::median(logs.first(cut)) - stats::median(logs.subspan(cut)));
    };
    if (change(stats::logarithms(medians)) > std::log(2) ||
        change(block_log_ratios(round, std::max<std::size_t>(arm, 1))) > 0.1) {
      blocks = cut;
    }
  }
  return blocks;
}

void cut_warmup(Result& round, const std::vector<Block>& blocks) {
  const auto cut = static_cast<std::int64_t>(blocks_of_warmup(round));
  if (cut == 0) return;
  std::int64_t needed = 0;
  for (std::size_t arm = 0; arm < blocks.size(); ++arm) {
    const Block& block = blocks[arm];
    Result& result = round.arms[arm];
    result.samples_ns.erase(result.samples_ns.begin(),
                            result.samples_ns.begin() + cut * block.samples);
    result.warmup.calls += cut * (block.lead_in + block.samples * block.calls_per_sample);
    needed = std::max(needed, result.warmup.calls);
  }
  round.settings["needs_warmup"] = needed + needed / 4;
}

}  // namespace

std::vector<double> block_log_ratios(const Result& round, std::size_t arm) {
  std::vector<double> ratios = stats::logarithms(block_medians(round, arm));
  const std::vector<double> first = stats::logarithms(block_medians(round, 0));
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] -= first[i];
  return ratios;
}

Result run_round(Arms& arms, const RoundOptions& options) {
  Result round = new_result("compare", "");
  round.arms.assign(arms.size(), new_result("run", ""));
  round.settings = {{"statistic", arms.bursty() ? "mean" : "median"}, {"block", 1}};
  const Ns start = options.clock();
  try {
    const auto blocks =
        plan_blocks(warm_arms(arms, options, round), arms.bursty(), options.cold_cache);
    round.settings["block"] = blocks.front().samples;
    for (std::size_t arm = 0; arm < arms.size(); ++arm) {
      round.arms[arm].calls_per_sample = blocks[arm].calls_per_sample;
    }
    // However long the warm-up took, there is time left to measure.
    const Ns until =
        std::max(start + options.duration_ns, options.clock() + options.duration_ns / 2);
    run_blocks(arms, blocks, options, until, round);
    if (options.pilot && !options.warmup) cut_warmup(round, blocks);
    if (interrupted()) mark_incomplete(round, nullptr);
  } catch (...) {
    mark_incomplete(round, std::current_exception());
  }
  for (Result& arm : round.arms) {
    arm.complete = round.complete;
    arm.stats = stats::summarize(arm.samples_ns);
  }
  try {
    arms.finish(round.arms, options.pilot);
  } catch (...) {
    mark_incomplete(round, std::current_exception());
  }
  return round;
}

}  // namespace stepbench
