#include "stepbench/cli/output.hpp"

#include <unistd.h>

#include <iostream>
#include <utility>

#include "stepbench/cli/standard_streams.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/report/json/google_benchmark_writer.hpp"
#include "stepbench/report/markdown.hpp"
#include "stepbench/report/terminal/terminal.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text_stream.hpp"

namespace stepbench::cli {

Flags output_flags() {
  return {{"out", "DIR", "Folder for the run's files (default: a new one under runs/)"},
          {"overwrite", "", "Replace an earlier run in that folder"},
          {"no-save", "", "Write no files"},
          {"detail", "", "Print every table of the report, and each one whole"},
          {"json", "", "Print the result as JSON, and nothing else, on standard output"},
          {"markdown", "", "Print it as tables for a pull request"},
          {"benchmark-json", "", "Print it as Google Benchmark's JSON"}};
}

std::string format_of(const Arguments& arguments) {
  std::string format = "terminal";
  for (const char* name : {"json", "markdown", "benchmark-json"}) {
    if (arguments.flag(name) && std::exchange(format, name) != "terminal")
      throw InputError("choose one of --json, --markdown and --benchmark-json");
  }
  return format;
}

void print_result(const Result& result, const std::string& format, bool detail) {
  if (format == "terminal") {
    Terminal terminal = terminal_for(STDOUT_FILENO);
    terminal.detail = detail;
    print(result, std::cout, terminal);
    std::cout << std::flush;
    return;
  }
  print_result_text(text_written_by([&](std::ostream& out) {
    if (format == "json") write_json(result, out);
    if (format == "markdown") write_markdown(result, out);
    if (format == "benchmark-json") write_google_benchmark_json(result, out);
  }));
}

Output::Output(const Arguments& arguments, std::string_view run_name)
    : run_name_{run_name}, format_{format_of(arguments)}, detail_{arguments.flag("detail")} {
  if (arguments.flag("no-save")) return;
  std::optional<std::filesystem::path> out = arguments.text("out");
  if (auto own = rank_folder(out, run_name)) out = std::move(own);
  if (out) {
    folder_.emplace(*out, arguments.flag("overwrite"));
  } else {
    folder_.emplace("runs", run_name);
  }
}

Journal* Output::journal() {
  const LastPrint print{format_, result_descriptor()};
  if (folder_) return folder_->journal(run_name_, print);
  return &unsaved_journal_.emplace(nullptr, run_name_, print);
}

int Output::deliver(Result result) {
  make_public(result);  // it may have been loaded from an earlier release's file
  unsaved_journal_.reset();
  // Save before printing, because a closed pipe would end the process. Print even if saving fails.
  try {
    if (folder_) folder_->save(result);
  } catch (...) {
    print_result(result, format_, detail_);
    throw;
  }
  print_result(result, format_, detail_);
  if (folder_) tell("saved in " + folder_->path().string());
  if (result.complete) return exit_done;
  // The result's own text may have lost a path that the user needs to see.
  const std::string cause = result.exception ? message_of(result.exception) : result.error;
  tell("bench: " + (cause.empty() ? "interrupted" : cause));
  return exit_failed;
}

}  // namespace stepbench::cli
