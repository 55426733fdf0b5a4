#pragma once

#include <optional>

#include "stepbench/cli/detail/command.hpp"
#include "stepbench/report/run_folder.hpp"

namespace stepbench::cli {

/// --out, --overwrite, --no-save, --json and the other formats.
Flags output_flags();

/// Where a command's result goes. Make it before the work starts: it throws InputError for a folder
/// that cannot take the run.
class Output {
 public:
  Output(const Arguments& arguments, std::string_view run_name);

  /// Null where nothing is saved.
  RunFolder* folder() { return folder_ ? &*folder_ : nullptr; }

  /// Saves and prints the result. Returns the exit status that it calls for.
  int deliver(const Result& result);

 private:
  void print(const Result& result) const;

  std::string format_;
  std::optional<RunFolder> folder_;
};

}  // namespace stepbench::cli
