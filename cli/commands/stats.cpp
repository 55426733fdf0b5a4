#include <fmt/format.h>

#include <algorithm>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/harness/analysis/analysis_option_list.hpp"
#include "stepbench/harness/analysis/series_result.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {
namespace {

Timings choose_series(std::vector<Timings> all, const std::optional<std::string>& wanted) {
  std::vector<std::string> names;
  for (Timings& series : all) {
    names.push_back(series.name);
    if (wanted == series.name || wanted == std::to_string(names.size())) return std::move(series);
  }
  if (wanted) throw InputError(unknown_name("series", *wanted, names));
  if (all.size() > 1) {
    all.front().notes.push_back(fmt::format("the first of {} series; choose with --series: {}",
                                            all.size(), join(names, ", ")));
  }
  return std::move(all.front());
}

int summarise(const Arguments& arguments) {
  const std::vector<std::string> files = arguments.all("file");
  if (files.size() > 1) throw InputError("bench stats takes one file; for two, use bench compare");
  if (files.empty() && isatty(STDIN_FILENO) != 0)
    throw InputError("name a file of timings, or pipe them in");
  const auto options = read_options<TimingsOptions>(arguments);
  Output output{arguments, "stats"};
  return output.deliver(result_of(choose_series(
      read_timings(files.empty() ? "-" : files.front(), options), arguments.text("series"))));
}

}  // namespace

Command stats_command() {
  return {"stats", "Judge the warm-up of anyone's timings, and summarise them",
          joined({{{"file", "FILE",
                    "Numbers, CSV, or hyperfine or Google Benchmark JSON; - is standard input",
                    FlagKind::positional},
                   {"series", "NAME|N", "Which of a JSON file's benchmarks (default: the first)"}},
                  flags_for<TimingsOptions>(),
                  output_flags()}),
          summarise};
}

}  // namespace stepbench::cli
