#include <iostream>

#include "stepbench/cli/commands.hpp"
#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/report/html/html.hpp"
#include "stepbench/report/run_folder.hpp"
#include "stepbench/support/atomic_file.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

namespace fs = std::filesystem;

std::int64_t parse_event_count(const std::string& text) {
  const std::int64_t count = parse_integer(text);
  if (count < 1) throw InputError("expected at least 1, not " + text);
  return count;
}

fs::path page_path(const Arguments& arguments, const fs::path& run) {
  std::error_code error;
  if (const auto out = arguments.text("out")) {
    const fs::path named{*out};
    const std::string extension = lower_case(named.extension().string());
    const fs::path page =
        extension == ".html" || extension == ".htm" ? named : named / "report.html";
    if (page.has_parent_path()) fs::create_directories(page.parent_path(), error);
    if (error) throw InputError("cannot write " + page.string() + ": " + error.message());
    return page;
  }
  if (fs::is_directory(run, error)) return run / "report.html";
  if (run.filename() == "result.json") return run.parent_path() / "report.html";
  return fs::path{run}.replace_extension(run.extension() == ".html" ? ".report.html" : ".html");
}

int make_report(const Arguments& arguments) {
  const std::vector<std::string> runs = arguments.all("run");
  if (runs.size() != 1) throw InputError("bench report takes one run: its folder or result.json");
  const HtmlOptions options{arguments.parsed("max-events", parse_event_count)};
  const Result result = load_with_trace(runs.front());
  const fs::path page = page_path(arguments, runs.front());
  write_atomically(page, [&](std::ostream& out) { write_html(result, out, options); });
  if (!result.trace && !result.steps.empty()) {
    std::cerr << "bench: the run's trace.json is not there, so the page has no timeline\n";
  }
  std::cout << printable(page.string()) << '\n';
  return exit_done;
}

}  // namespace

Command report_command() {
  return {"report",
          "Make a saved run's report.html again",
          {{"run", "RUN", "A run's folder, or its result.json", FlagKind::positional},
           {"out", "PATH", "A folder or FILE.html to write to (default: beside the result)"},
           {"max-events", "N", "The most events to put in the timeline"}},
          make_report};
}

}  // namespace stepbench::cli
