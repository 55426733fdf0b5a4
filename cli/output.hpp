#pragma once

#include <optional>

#include "stepbench/cli/command.hpp"
#include "stepbench/report/run_folder.hpp"
#include "stepbench/support/descriptor.hpp"

namespace stepbench::cli {

/// --out, --overwrite, --no-save, --json and the other formats.
Flags output_flags();

/// Where a command's result goes. Make it before the work starts: it throws InputError for a folder
/// that cannot take the run. Where a format is asked for, whatever the workload prints until the
/// result is delivered goes to standard error.
class Output {
 public:
  Output(const Arguments& arguments, std::string_view run_name);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() { restore_standard_output(); }

  /// Null where nothing is saved.
  RunFolder* folder() { return folder_ ? &*folder_ : nullptr; }

  /// Saves and prints the result. Returns the exit status that it calls for.
  int deliver(const Result& result);

 private:
  void print(const Result& result);
  void restore_standard_output();

  void (*write_)(const Result&, std::ostream&) = nullptr;  // null for the terminal report
  std::optional<RunFolder> folder_;
  Descriptor standard_output_;
};

}  // namespace stepbench::cli
