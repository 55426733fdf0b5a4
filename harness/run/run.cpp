#include "stepbench/harness/run/run.hpp"

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/run/cold_start.hpp"
#include "stepbench/harness/run/measure_steps.hpp"

namespace stepbench {

Result run(const RunOptions& given, Workload& workload) {
  RunOptions options = given;
  validate(options);
  if (options.processes > 1) {
    throw InputError(
        "a fresh process cannot be handed this workload; register it, and pass --processes to "
        "bench_main");
  }
  const DefaultJournal journal{options.journal, options.name, options.clock};
  if (options.cold_start) return trace_cold_start(options, workload);
  return finish(measure_steps(in_lockstep(options), workload),
                [&](Result& result) { workload.explain(result); });
}

}  // namespace stepbench
