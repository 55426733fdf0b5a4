#include "stepbench/cli/detail/output.hpp"

#include <iostream>

#include "stepbench/harness/job.hpp"
#include "stepbench/report/json/result_json.hpp"
#include "stepbench/report/terminal/terminal.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {

Flags output_flags() {
  return {{"out", "DIR", "Folder for the run's files (default: a new one under runs/)"},
          {"overwrite", "", "Replace an earlier run in that folder"},
          {"no-save", "", "Write no files"},
          {"json", "", "Print the result as JSON, and nothing else, on standard output"}};
}

Output::Output(const Arguments& arguments, std::string_view run_name) {
  if (arguments.flag("json")) format_ = "json";
  if (arguments.flag("no-save")) return;
  const auto out = arguments.text("out");
  if (const auto own = rank_folder(out, run_name)) {
    folder_.emplace(*own, arguments.flag("overwrite"));
  } else if (out) {
    folder_.emplace(*out, arguments.flag("overwrite"));
  } else {
    folder_.emplace("runs", run_name);
  }
}

void Output::print(const Result& result) const {
  if (format_ == "json") {
    write_json(result, std::cout);
  } else {
    std::cout << result;
  }
  std::cout.flush();
}

int Output::deliver(const Result& result) {
  // Saved first, as a closed pipe would end the process; printed whatever becomes of the saving.
  try {
    if (folder_) folder_->save(result);
  } catch (...) {
    print(result);
    throw;
  }
  print(result);
  if (folder_) std::cerr << "saved in " << printable(folder_->path().string()) << '\n';
  if (result.complete) return exit_done;
  std::cerr << "bench: " << (result.error.empty() ? "interrupted" : printable(result.error))
            << '\n';
  return exit_failed;
}

}  // namespace stepbench::cli
