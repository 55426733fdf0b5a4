#include "stepbench/cli/output.hpp"

#include <fcntl.h>

#include <cstdio>
#include <iostream>

#include "stepbench/harness/job.hpp"
#include "stepbench/report/json/google_benchmark_writer.hpp"
#include "stepbench/report/markdown.hpp"
#include "stepbench/report/terminal/terminal.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {

Flags output_flags() {
  return {{"out", "DIR", "Folder for the run's files (default: a new one under runs/)"},
          {"overwrite", "", "Replace an earlier run in that folder"},
          {"no-save", "", "Write no files"},
          {"json", "", "Print the result as JSON, and nothing else, on standard output"},
          {"markdown", "", "Print it as tables for a pull request"},
          {"benchmark-json", "", "Print it as Google Benchmark's JSON"}};
}

Output::Output(const Arguments& arguments, std::string_view run_name) {
  using Writer = decltype(write_);
  for (const auto& [name, write] : {std::pair<const char*, Writer>{"json", write_json},
                                    {"markdown", write_markdown},
                                    {"benchmark-json", write_google_benchmark_json}}) {
    if (!arguments.flag(name)) continue;
    if (write_ != nullptr)
      throw InputError("choose one of --json, --markdown and --benchmark-json");
    write_ = write;
  }
  if (!arguments.flag("no-save")) {
    std::optional<std::filesystem::path> out = arguments.text("out");
    if (auto own = rank_folder(out, run_name)) out = std::move(own);
    if (out) {
      folder_.emplace(*out, arguments.flag("overwrite"));
    } else {
      folder_.emplace("runs", run_name);
    }
  }
  if (write_ == nullptr) return;
  std::cout.flush();
  standard_output_ = Descriptor{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
  if (standard_output_) dup2(STDERR_FILENO, STDOUT_FILENO);
}

void Output::restore_standard_output() {
  if (!standard_output_) return;
  std::cout.flush();
  std::fflush(stdout);
  dup2(standard_output_.get(), STDOUT_FILENO);
  standard_output_ = {};
}

void Output::print(const Result& result) {
  restore_standard_output();
  if (write_ != nullptr) {
    write_(result, std::cout);
  } else {
    std::cout << result;
  }
  std::cout.flush();
}

int Output::deliver(const Result& result) {
  // Save before printing, because a closed pipe would end the process. Print even if saving fails.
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
