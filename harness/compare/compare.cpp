#include "stepbench/harness/compare/compare.hpp"

#include <algorithm>
#include <random>

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/compare/local_arms.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/compare/pool_rounds.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {

Result compare(const CompareOptions& options, const std::vector<Workload*>& arms) {
  if (arms.size() < 2 || arms.size() > 26) throw InputError("a comparison takes 2 to 26 arms");
  if (!options.names.empty() && options.names.size() != arms.size()) {
    throw InputError("a comparison needs a name for each arm, or none");
  }
  if (options.budget.count() <= 0) throw InputError("the budget must be above 0");
  refuse_in_job("a comparison");
  check_statistic(options.statistic);
  const RunOptions timing{.warmup = options.warmup,
                          .trace = options.trace,
                          .clock = options.clock,
                          .optimized = options.optimized};
  validate(timing);

  const std::uint64_t seed = std::random_device{}();
  LocalArms local{arms, timing, seed};
  const InterruptGuard guard;
  Result round = run_round(local, {.duration_ns = options.budget.count(),
                                   .warmup = options.warmup,
                                   .pilot = true,
                                   .seed = seed,
                                   .clock = options.clock});
  std::vector<std::string> names = options.names;
  while (names.size() < arms.size()) names.emplace_back(1, static_cast<char>('A' + names.size()));
  Result result = judge_in_process(std::move(round), names, options.statistic);
  result.name = join(names, " against ");
  add_findings(result);
  return result;
}

}  // namespace stepbench
