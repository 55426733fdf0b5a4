#include "stepbench/cli/timings_flags.hpp"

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

}  // namespace

Flags timings_flags() {
  return {{"unit", "ns|us|ms|s", "Of a file's values, or such as 10ns (default: its own, else ns)"},
          {"column", "NAME|N", "The table's column that holds the times"},
          {"row", "N", "The table's row that holds the times"},
          {"decimal", "point|comma", "The decimal mark, where the file leaves it open"}};
}

TimingsOptions timings_options(const Arguments& arguments) {
  TimingsOptions options{.column = arguments.text("column").value_or("")};
  arguments.read("unit", options.ns_per_unit, parse_unit);
  arguments.read("row", options.row, parse_integer);
  arguments.read("decimal", options.decimal, parse_decimal);
  return options;
}

}  // namespace stepbench::cli
