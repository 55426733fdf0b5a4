#include "stepbench/harness/compare/compare.hpp"

#include <cstdint>
#include <random>
#include <utility>

#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/compare/local_arms.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/timing/load_meter.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {

Result compare(const CompareOptions& options, const std::vector<Workload*>& arms) {
  if (arms.size() < 2 || arms.size() > 26) throw InputError("a comparison takes 2 to 26 arms");
  if (!options.names.empty() && options.names.size() != arms.size()) {
    throw InputError("a comparison needs a name for each arm, or none");
  }
  std::vector<std::string> names = options.names;
  while (names.size() < arms.size()) names.emplace_back(1, static_cast<char>('A' + names.size()));
  Measurement whole = new_measurement("compare", join(names, " against "));
  whole.settings = settings_of(options);

  const std::uint64_t seed = std::random_device{}();
  LocalArms local{arms, options_for_arms(options), seed};
  const InterruptGuard guard;
  const LoadMeter load;
  Rounds rounds{.names = std::move(names), .statistic = options.statistic};
  rounds.rounds.push_back(run_round(local, {.duration_ns = options.budget.count(),
                                            .warmup = options.warmup,
                                            .pilot = true,
                                            .cold_cache = options.run.cold_cache,
                                            .seed = seed,
                                            .clock = options.clock}));
  rounds.other_load = load.other_load();
  whole.parts = std::move(rounds);
  return finish(std::move(whole));
}

}  // namespace stepbench
