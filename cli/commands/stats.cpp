#include <fmt/format.h>

#include <algorithm>

#include "stepbench/cli/detail/commands.hpp"
#include "stepbench/cli/detail/output.hpp"
#include "stepbench/report/timings/timings.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

double parse_unit(const std::string& text) {
  if (const auto scale = ns_per_unit(text)) return *scale;
  if (text.find_first_of("0123456789") == 0)
    return static_cast<double>(parse_duration(text).count());
  throw InputError(unknown_name("unit", text, {"ns", "us", "ms", "s"}));
}

char parse_decimal(const std::string& text) {
  if (text == "point" || text == ".") return '.';
  if (text == "comma" || text == ",") return ',';
  throw InputError(unknown_name("decimal mark", text, {"point", "comma"}));
}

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
  TimingsOptions options{.column = arguments.text("column").value_or("")};
  arguments.read("unit", options.ns_per_unit, parse_unit);
  arguments.read("row", options.row, parse_integer);
  arguments.read("decimal", options.decimal, parse_decimal);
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
                   {"unit", "ns|us|ms|s",
                    "Of the values, or such as 10ns (default: the file's own, else ns)"},
                   {"column", "NAME|N", "The table's column that holds the times"},
                   {"row", "N", "The table's row that holds the times"},
                   {"decimal", "point|comma", "The decimal mark, where the file leaves it open"},
                   {"series", "NAME|N", "Which of a JSON file's benchmarks (default: the first)"}},
                  output_flags()}),
          summarise};
}

}  // namespace stepbench::cli
