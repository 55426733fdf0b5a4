#include "stepbench/harness/analysis/analyze.hpp"

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/harness/analysis/analysis_option_list.hpp"
#include "stepbench/support/large_blocks.hpp"

namespace stepbench::cli {
namespace {

int analyze_given(const Arguments& arguments) {
  const std::vector<std::string> words = arguments.all("traces");
  if (words.empty()) throw InputError("give a trace file or a folder: bench analyze TRACE…");
  auto options = read_options<AnalyzeOptions>(arguments);
  options.keep_trace = !arguments.flag("no-save");

  const std::vector<std::filesystem::path> paths{words.begin(), words.end()};
  keep_freed_memory();
  Output output{arguments, "analyze"};
  return output.deliver(analyze(paths, options));
}

}  // namespace

Command analyze_command() {
  const Flags flags{
      {"traces", "TRACE",
       "Trace files, a TensorBoard log folder, a folder of per-rank traces or a run folder",
       FlagKind::positional}};
  return {"analyze",
          "Give the ledger of a trace from PyTorch, Nsight Systems, JAX, TensorFlow or others",
          joined({flags, flags_for<AnalyzeOptions>(), output_flags()}), analyze_given};
}

}  // namespace stepbench::cli
