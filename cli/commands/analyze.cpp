#include "stepbench/harness/analysis/analyze.hpp"

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

std::int64_t parse_jobs(const std::string& text) {
  const std::int64_t jobs = parse_integer(text);
  if (jobs < 1 || jobs > 1024) throw InputError("expected a number from 1 to 1024");
  return jobs;
}

int analyze_traces(const Arguments& arguments) {
  const std::vector<std::string> words = arguments.all("traces");
  if (words.empty()) throw InputError("give a trace file or a folder: bench analyze TRACE…");
  AnalyzeOptions options{.keep_trace = !arguments.flag("no-save")};
  options.read.step_name = arguments.text("step").value_or("");
  arguments.read("max-size", options.read.max_bytes, parse_bytes);
  arguments.read("wall", options.wall, parse_duration);
  arguments.read("jobs", options.jobs, parse_jobs);

  const std::vector<std::filesystem::path> paths{words.begin(), words.end()};
  Output output{arguments, "analyze"};
  return output.deliver(analyze(paths, options));
}

}  // namespace

Command analyze_command() {
  const Flags flags{
      {"traces", "TRACE",
       "Trace files, a TensorBoard log folder, a folder of per-rank traces or a run folder",
       FlagKind::positional},
      {"step", "NAME",
       "Take the host ranges of this name as the steps; a final * matches anything"},
      {"wall", "TIME", "Your own timing of one step, such as 170ms, to set against the timeline"},
      {"jobs", "N", "Ranks to read at once (default: one for each CPU)"},
      {"max-size", "BYTES", "Refuse a file that is larger than this, unzipped (default: 16GiB)"}};
  return {"analyze", "Give the ledger of a PyTorch, TensorFlow, JAX, ONNX Runtime or Chrome trace",
          joined({flags, output_flags()}), analyze_traces};
}

}  // namespace stepbench::cli
