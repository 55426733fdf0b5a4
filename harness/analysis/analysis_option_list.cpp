#include "stepbench/harness/analysis/analysis_option_list.hpp"

#include <cstdint>

#include <fmt/format.h>
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

std::int64_t read_jobs(const Given& given) {
  const std::int64_t jobs = kinds::integer.read(given);
  if (jobs < 1 || jobs > 1024) throw InputError("expected a number from 1 to 1024");
  return jobs;
}

// "all" leaves out the analyses that need the program's help.
Analyses read_recordable(const Given& given) {
  Analyses analyses = analyses_kind.read(given);
  if (to_text(given.back()) == "all") {
    analyses.erase(Analysis::hpc);
    analyses.erase(Analysis::memory);
  }
  return analyses;
}

double read_unit(const Given& given) {
  const std::string text = single_text(given);
  if (const auto scale = ns_per_unit(text)) return *scale;
  if (text.find_first_of("0123456789") == 0)
    return static_cast<double>(parse_duration(text).count());
  throw InputError(unknown_name("unit", text, {"ns", "us", "ms", "s"}));
}

char read_decimal(const Given& given) {
  const std::string text = single_text(given);
  if (text == "point" || text == ".") return '.';
  if (text == "comma" || text == ",") return ',';
  throw InputError(unknown_name("decimal mark", text, {"point", "comma"}));
}

Value show_unit(const double& ns) { return fmt::format("{}ns", ns); }
Value show_decimal(const char& mark) { return std::string{mark}; }

constexpr OptionKind<double> unit_kind{R"({"type": "string"})", read_unit, show_unit};
constexpr OptionKind<char> decimal_kind{R"({"enum": ["point", "comma"]})", read_decimal,
                                        show_decimal};

}  // namespace

Options options_of(AnalyzeOptions& options) {
  const Options own{
      option(options.read.step_name, kinds::text,
             {"step", "NAME",
              "Take the host ranges of this name as the steps; a final * matches anything"}),
      option(options.read.rules_file, kinds::text,
             {"rules", "FILE", "Your own rules for classing events; bench rules shows the form"}),
      option(options.read.explain, kinds::text,
             {"explain", "NAME", "Say which rule classed the events of this name; * is any text"}),
      option(options.wall, kinds::time,
             {"wall", "TIME",
              "Your own timing of one step, such as 170ms, to set against the timeline"}),
      warmup_precision_option(options.precision),
      option(options.jobs,
             OptionKind<std::int64_t>{kinds::integer.schema, read_jobs, kinds::integer.show},
             {"jobs", "N", "Ranks to read at once (default: one for each CPU)"}),
      option(options.read.max_bytes, kinds::bytes,
             {"max-size", "BYTES",
              "Refuse a file that is larger than this, unzipped (default: 16GiB)"}),
  };
  return joined({own, peak_options(options.peaks)});
}

Options options_of(WhatIfOptions& options) {
  const Options own{
      option(options.cpus, kinds::integer,
             {"cpus", "N",
              "The CPUs that one rank may use (default: the run's; for a trace, enough)"}),
      option(options.recorded_workers, kinds::integer,
             {"recorded-workers", "N",
              "The traced DataLoader's workers, where the trace does not say"}),
      option(options.queue_depth, kinds::integer,
             {"queue-depth", "N", "The launches that a stream's queue holds (default 1024)"}),
  };
  return joined({own, options_of(options.analyze)});
}

Options options_of(RecordOptions& options) {
  return {
      option(options.start_paused, kinds::on_switch,
             {"start-paused", "", "Record nothing until the program calls ITT's resume"}),
      option(options.step_name, kinds::text,
             {"step", "NAME",
              "Take the ranges of this name as the steps; a final * matches anything"}),
      option(options.collect,
             OptionKind<Analyses>{analyses_kind.schema, read_recordable, analyses_kind.show},
             {.name = "collect",
              .value = "NAME[,…]",
              .help = "hotspots (the default), threading, uarch, memory-access or all",
              .repeats = true}),
      option(options.trace_cap_bytes, kinds::bytes,
             {"trace-cap", "SIZE", "Memory for the ranges and their analysis (default 512MiB)"}),
  };
}

Options options_of(TimingsOptions& options) {
  const OptionKind<std::string> name_or_number{R"({"type": ["string", "integer"]})",
                                               kinds::text.read, kinds::text.show};
  return {
      option(
          options.ns_per_unit, unit_kind,
          {"unit", "ns|us|ms|s", "Of a file's values, or such as 10ns (default: the file's own)"}),
      option(options.column, name_or_number,
             {"column", "NAME|N", "The table's column that holds the times"}),
      option(options.row, kinds::integer, {"row", "N", "The table's row that holds the times"}),
      option(options.decimal, decimal_kind,
             {"decimal", "point|comma", "The decimal mark, where the file leaves it open"}),
      option(options.cumulative, kinds::on_switch,
             {"cumulative", "", "The column is a running clock: take its differences"}),
  };
}

}  // namespace stepbench
