#include "stepbench/harness/compare/compare_option_list.hpp"

#include <algorithm>
#include <chrono>
#include <string>

#include <random>
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/stats/statistic.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {

Options options_of(CompareOptions& options) {
  using enum Recorded;
  const Options own{
      option(options.budget, kinds::time,
             {"budget", "TIME",
              "For all the timing (default: about 3s, or up to a minute if needed)"}),
      option(options.warmup, kinds::count_or_auto,
             {"warmup", "N|auto", "Calls of each arm in each process before measuring", always}),
      option(options.statistic, kinds::text,
             {"statistic", "auto|median|mean|pNN",
              "What the verdict goes by; auto is the mean wherever that differs from the median"}),
      option(options.fail_if_slower, kinds::fraction,
             {"fail-if-slower", "PERCENT",
              "Fail the gate (exit 3) if a whole interval is slower by more than this"}),
      cold_cache_option(options.run.cold_cache),
      timeout_option(options.run.timeout),
      option(options.trace, kinds::off_switch,
             {"no-trace", "", "Only time the steps: no spans, counters or ledger"}),
  };
  return joined({own, traced_pass_options(options.run)});
}

RunOptions options_for_arms(const CompareOptions& options) {
  const std::chrono::nanoseconds budget = options.budget.value_or(usual_budget);
  if (budget.count() <= 0) throw InputError("the budget must be above 0");
  if (options.statistic != "auto" && !stats::statistic_named(options.statistic))
    throw InputError(
        unknown_name("statistic", options.statistic, {"auto", "median", "mean", "p90", "p99"}));
  RunOptions run = options.run;
  run.warmup = options.warmup;
  run.trace = options.trace;
  run.clock = options.clock;
  run.optimized = options.optimized;
  run.max_time = std::clamp(budget / 2, std::chrono::nanoseconds{1}, run.max_time);
  validate(run);
  return run;
}

RoundTask first_round_of(const CompareOptions& options) {
  constexpr Ns longest_default_survey_ns = 15'000'000'000;
  RoundTask task{.longest_survey_ns =
                     options.budget ? options.budget->count() / 10 * 6 : longest_default_survey_ns,
                 .warmup = options.warmup,
                 .single_calls = starts_cold(options.run),
                 .check_outputs = true,
                 .explain = true,
                 // A fake clock has no noise to average out, and its results must repeat.
                 .seed = options.clock == real_clock ? std::random_device{}() : 1};
  const auto statistic = stats::statistic_named(options.statistic);
  if (statistic && statistic->probability.value_or(0.5) != 0.5) {
    task.single_calls = true;  // a batch hides the tail
    task.wanted_samples = stats::samples_needed(100 * *statistic->probability);
  }
  return task;
}

}  // namespace stepbench
