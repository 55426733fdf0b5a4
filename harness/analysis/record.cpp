#include "stepbench/harness/analysis/record.hpp"

#include <fmt/format.h>

#include <cstring>

#include "stepbench/harness/analysis/analyze.hpp"
#include "stepbench/harness/analysis/import_findings.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/ledger/ops/analyse_ops.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {

Result record_run(const RecordOptions& options) {
  Recording recording = record_program(options);
  const std::filesystem::path program = options.command.front();
  Result result = new_result("record", program.filename().string());
  if (recording.file.trace.steps.empty()) {
    result.notes.emplace_back(
        "Nothing was recorded: it was paused throughout. The program has to call ITT's resume.");
  } else {
    result = analyze(std::move(recording.file), program);
    result.kind = "record";
    result.source->path = join(options.command, " ");
    std::erase_if(result.source->suggested_steps, [](const RepeatingRange& range) {
      return range.name.ends_with(pool_share_suffix);
    });
    if (result.source->steps_from == "named") result.settings["step"] = options.step_name;
    result.notes.emplace_back(
        "The times include the cost of recording. The ledger follows one thread, and the analyses "
        "all.");
  }
  result.machine = describe_machine();
  result.machine->optimized = true;  // as far as we can tell
  result.settings["collect"] = names_of(options.collect);
  result.settings["start_paused"] = options.start_paused;
  result.settings["exit_status"] =
      std::int64_t{recording.signal != 0 ? 128 + recording.signal : recording.exit_code};
  result.notes.insert(result.notes.end(), recording.notes.begin(), recording.notes.end());
  if (recording.signal != 0) {
    result.complete = false;
    result.stop_reason = "error";
    result.error = fmt::format("{} was ended by signal {} ({})", result.name, recording.signal,
                               strsignal(recording.signal));
  } else if (recording.exit_code != 0) {
    result.notes.push_back(
        fmt::format("{} exited with status {}.", result.name, recording.exit_code));
  }
  if (!result.trace) return result;

  Trace trace = *result.trace;
  result.trace.reset();
  analyse_ops(trace, options.collect, result);
  result.trace = std::make_shared<const Trace>(std::move(trace));
  result.findings.clear();
  add_import_findings(result);
  // A whole program also starts up, and waits for its children. Advice for a step would not fit.
  std::erase_if(result.findings, [&](const Finding& finding) {
    return result.source->steps_from == "whole_trace" &&
           (finding.code == "blocked" || finding.code == "overhead_bound");
  });
  return result;
}

}  // namespace stepbench
