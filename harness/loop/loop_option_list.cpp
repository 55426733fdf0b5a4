#include "stepbench/harness/loop/loop_option_list.hpp"

#include "stepbench/harness/options/run_option_list.hpp"

namespace stepbench {

Options options_of(LoopOptions& options) {
  return joined({{trace_cap_option(options.trace_cap_bytes), collect_option(options.collect),
                  warmup_precision_option(options.precision), timeout_option(options.timeout)},
                 peak_options(options.peaks),
                 gpu_options(options.gpu)});
}

}  // namespace stepbench
