#include "stepbench/harness/compare/compare_option_list.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "stepbench/harness/job.hpp"
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {

Options options_of(CompareOptions& options) {
  using enum Recorded;
  const Options own{
      option(options.budget, kinds::time,
             {"budget", "TIME", "For all the timing (default 2s, or what ten processes take)",
              always}),
      option(options.warmup, kinds::count_or_auto,
             {"warmup", "N|auto", "Calls of each arm in each process before measuring", always}),
      option(options.statistic, kinds::text,
             {"statistic", "auto|median|mean",
              "What the verdict goes by; auto is the mean for input pipelines"}),
      cold_cache_option(options.run.cold_cache),
      option(options.trace, kinds::off_switch,
             {"no-trace", "", "Only time the steps: no spans, counters or ledger"}),
  };
  return joined({own, traced_pass_options(options.run)});
}

RunOptions options_for_arms(const CompareOptions& options) {
  refuse_in_job("a comparison");
  if (options.budget.count() <= 0) throw InputError("the budget must be above 0");
  const std::vector<std::string> statistics{"auto", "median", "mean"};
  if (std::ranges::count(statistics, options.statistic) == 0) {
    throw InputError(unknown_name("statistic", options.statistic, statistics));
  }
  RunOptions run = options.run;
  run.warmup = options.warmup;
  run.trace = options.trace;
  run.clock = options.clock;
  run.optimized = options.optimized;
  run.max_time = std::clamp(options.budget / 2, std::chrono::nanoseconds{1}, run.max_time);
  validate(run);
  return run;
}

}  // namespace stepbench
