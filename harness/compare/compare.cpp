#include "stepbench/harness/compare/compare.hpp"

#include <utility>

#include "stepbench/harness/compare/compare_here.hpp"
#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/git/git.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {

Result compare(const CompareOptions& given, const std::vector<Workload*>& arms) {
  CompareOptions options = given;
  if (arms.size() < 2 || arms.size() > 26) throw InputError("a comparison takes 2 to 26 arms");
  if (!options.names.empty() && options.names.size() != arms.size()) {
    throw InputError("a comparison needs a name for each arm, or none");
  }
  std::vector<std::string> names = options.names;
  while (names.size() < arms.size()) names.emplace_back(1, static_cast<char>('A' + names.size()));
  Measurement whole = new_measurement("compare", join(names, " against "));
  whole.settings = settings_of(options);
  whole.limit = options.fail_if_slower;
  if (options.clock == real_clock) whole.git = git::state_for();
  mark_rank(whole.settings);
  const DefaultJournal journal{options.run.journal, "compare", options.clock};
  begin_comparison(whole, names, options.run.journal);

  Rounds rounds = round_here(options, arms);
  rounds.names = std::move(names);
  whole.parts = std::move(rounds);
  return finish(std::move(whole));
}

}  // namespace stepbench
