#include "stepbench/harness/analysis/record.hpp"

#include <fmt/format.h>
#include <cstring>

#include <cstdint>
#include <filesystem>
#include <utility>

#include "stepbench/harness/analysis/import_trace.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/git/git.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/ledger/account.hpp"
#include "stepbench/support/privacy/scrubber.hpp"
#include "stepbench/support/privacy/values.hpp"

namespace stepbench {
namespace {

Measurement measurement_of(TraceFile file, const RecordOptions& options) {
  const std::filesystem::path program = options.command.front();
  const std::string arguments =
      privacy::public_arguments({options.command.begin() + 1, options.command.end()});
  if (ledger_steps(file.trace).empty()) {
    Measurement empty = new_measurement("record", program.filename().string());
    empty.notes.emplace_back(
        "Nothing was recorded: it was paused throughout. The program has to call ITT's resume.");
    return empty;
  }
  Measurement measurement = import_trace(std::move(file), program, {});
  measurement.kind = "record";
  measurement.collect = options.collect;
  Imported& source = *measurement.source;
  source.path = privacy::Scrubber{}.path(program.string());
  if (options.command.size() > 1) source.path += " " + arguments;
  std::erase_if(source.suggested_steps, [](const RepeatingRange& range) {
    return range.name.ends_with(pool_share_suffix);
  });
  if (source.steps_from == "named") measurement.settings["step"] = options.step_name;
  measurement.notes.emplace_back(
      "The times include the cost of recording. The ledger follows one thread; the analyses cover "
      "all threads.");
  return measurement;
}

}  // namespace

RecordedRun record_run(const RecordOptions& options) {
  const std::optional<GitState> checkout = git::state_for();
  Recording recording = record_program(options);
  const int exit_status = recording.signal != 0 ? 128 + recording.signal : recording.exit_code;
  Measurement measurement = measurement_of(std::move(recording.file), options);
  measurement.git = checkout;
  measurement.machine = describe_machine();
  measurement.machine->optimized = true;  // we cannot tell how the program was built
  measurement.settings["collect"] = names_of(options.collect);
  measurement.settings["start_paused"] = options.start_paused;
  measurement.settings["exit_status"] = std::int64_t{exit_status};
  measurement.notes.insert(measurement.notes.end(), recording.notes.begin(), recording.notes.end());
  if (exit_status != 0) {
    measurement.complete = false;
    measurement.stop_reason = "error";
    measurement.error =
        recording.signal != 0
            ? fmt::format("{} was ended by signal {} ({})", measurement.name, recording.signal,
                          strsignal(recording.signal))
            : fmt::format("{} exited with status {}", measurement.name, exit_status);
  }
  return {finish(std::move(measurement)), exit_status};
}

}  // namespace stepbench
