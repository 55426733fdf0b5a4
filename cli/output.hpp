#pragma once

#include <optional>
#include <string>

#include "stepbench/cli/command.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/report/run_folder.hpp"

namespace stepbench::cli {

/// --out, --overwrite, --no-save, --json and the other formats.
Flags output_flags();

/// The name of the format's flag, or "terminal". Throws InputError if several are asked for.
std::string format_of(const Arguments& arguments);

void print_result(const Result& result, const std::string& format, bool detail = false);

/// Where a command's result goes. Make it before the work starts: it throws InputError for a folder
/// that cannot take the run.
class Output {
 public:
  Output(const Arguments& arguments, std::string_view run_name);

  /// Null where nothing is saved.
  RunFolder* folder() { return folder_ ? &*folder_ : nullptr; }

  /// For a command that calls a step: through this, its result is delivered after a crash too.
  Journal* journal();

  /// Saves and prints the result. Returns the exit status that it calls for.
  int deliver(Result result);

 private:
  std::string run_name_;
  std::string format_;
  bool detail_;
  std::optional<RunFolder> folder_;
  std::optional<Journal> unsaved_journal_;
};

}  // namespace stepbench::cli
