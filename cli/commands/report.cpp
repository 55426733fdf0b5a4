#include <iostream>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/harness/recovery/recover.hpp"
#include "stepbench/report/html/html.hpp"
#include "stepbench/report/own_files.hpp"
#include "stepbench/report/run_folder.hpp"
#include "stepbench/result/publish.hpp"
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
    const bool is_page = extension == ".html" || extension == ".htm";
    if (is_page && is_taken(named) && !is_own_file(named))
      throw InputError(named.string() + " is not a report of stepbench's; choose another name");
    const fs::path page = is_page ? named : own_place_for(named / "report.html");
    if (page.has_parent_path()) fs::create_directories(page.parent_path(), error);
    if (error) throw InputError("cannot write " + page.string() + ": " + error.message());
    return page;
  }
  if (fs::is_directory(run, error)) return own_place_for(run / "report.html");
  if (run.filename() == "result.json") return own_place_for(run.parent_path() / "report.html");
  return own_place_for(
      fs::path{run}.replace_extension(run.extension() == ".html" ? ".report.html" : ".html"));
}

// Saves the runs whose processes were killed, in the folder or in those of its ranks. Returns where
// they are.
std::vector<fs::path> recover_runs(const fs::path& folder) {
  std::vector<fs::path> saved;
  for (const fs::path& journal : journals_in(folder)) {
    if (const std::optional<Result> result = recover_file(journal)) {
      RunFolder run{folder, true};  // an incomplete run goes beside an earlier one
      run.save(*result);
      saved.push_back(run.path());
      std::cerr << "bench: recovered a run in " << printable(run.path().string()) << ": "
                << printable(result->error) << '\n';
    }
    fs::remove(journal);
  }
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{folder, ignored}) {
    if (!entry.path().filename().string().starts_with("rank-")) continue;
    for (fs::path& rank : recover_runs(entry.path())) saved.push_back(std::move(rank));
  }
  return saved;
}

void write_page(const fs::path& run, const Arguments& arguments, const HtmlOptions& options) {
  Result result = load_with_trace(run);
  make_public(result);  // it may be of an earlier release
  const fs::path page = page_path(arguments, run);
  write_atomically(page, [&](std::ostream& out) { write_html(result, out, options); });
  if (!result.trace && !result.steps.empty()) {
    std::cerr << "bench: the run's trace.json is not there, so the page has no timeline\n";
  }
  std::cout << printable(page.string()) << '\n';
}

int make_report(const Arguments& arguments) {
  const std::vector<std::string> runs = arguments.all("run");
  if (runs.size() != 1) throw InputError("bench report takes one run: its folder or result.json");
  if (arguments.flag("detail")) {
    Result result = load(runs.front());
    make_public(result);
    print_result(result, "terminal", true);
    return exit_done;
  }
  const HtmlOptions options{arguments.parsed("max-events", parse_event_count)};
  std::vector<fs::path> chosen = recover_runs(runs.front());
  if (chosen.empty()) chosen = {runs.front()};
  for (const fs::path& run : chosen) write_page(run, arguments, options);
  return exit_done;
}

}  // namespace

Command report_command() {
  return {"report",
          "Make a saved run's report.html again, or recover a run that was killed",
          {{"run", "RUN", "A run's folder, or its result.json", FlagKind::positional},
           {"out", "PATH", "A folder or FILE.html to write to (default: beside the result)"},
           {"max-events", "N", "The most events to put in the timeline"},
           {"detail", "", "Print the whole report as text instead"}},
          make_report};
}

}  // namespace stepbench::cli
