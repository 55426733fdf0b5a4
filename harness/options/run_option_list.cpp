#include "stepbench/harness/options/run_option_list.hpp"

#include <string>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

Analyses read_analyses(const Given& given) {
  std::vector<std::string> names;
  for (const Value& value : given) names.push_back(to_text(value));
  const std::string list = join(names, ",");
  return list.empty() ? Analyses{} : parse_analyses(list);
}

Value show_analyses(const Analyses& analyses) { return names_of(analyses); }

std::filesystem::path read_existing_file(const Given& given) {
  std::filesystem::path name = single_text(given);
  if (std::error_code error; !std::filesystem::is_regular_file(name, error)) {
    throw InputError("'" + name.string() + "' is not a file");
  }
  return name;
}

std::filesystem::path read_new_file(const Given& given) {
  const std::string text = single_text(given);
  if (text.empty()) throw InputError("expected a file name");
  const std::filesystem::path path = std::filesystem::absolute(text);
  if (access(path.c_str(), F_OK) == 0) throw InputError("'" + text + "' exists already");
  if (access(path.parent_path().c_str(), W_OK) != 0) {
    throw InputError("cannot write '" + text + "': " + errno_message());
  }
  return path;
}

StepWindow read_window(const Given& given) {
  if (given.size() == 2) return {kinds::integer.read({given[0]}), kinds::integer.read({given[1]})};
  const std::string text = single_text(given);
  const auto ends = split(text, ',');
  if (ends.size() != 2) throw InputError("expected FIRST,LAST, got '" + text + "'");
  return {parse_integer(ends[0]), parse_integer(ends[1])};
}

Value show_window(const StepWindow& window) {
  return fmt::format("{},{}", window.first, window.last);
}

Pacing read_pacing(const Given& given) {
  const std::string text = single_text(given);
  if (text != "loop" && text != "step")
    throw InputError(unknown_name("pacing", text, {"loop", "step"}));
  return text == "loop" ? Pacing::loop : Pacing::step;
}

Value show_pacing(const Pacing& pacing) {
  return std::string{pacing == Pacing::loop ? "loop" : "step"};
}

Value show_path(const std::filesystem::path& path) { return path.string(); }

constexpr OptionKind<Pacing> pacing_kind{R"({"enum": ["loop", "step"]})", read_pacing, show_pacing};
constexpr OptionKind<StepWindow> window_kind{R"({"type": ["array", "string"]})", read_window,
                                             show_window};
constexpr OptionKind<std::filesystem::path> new_file_kind{R"({"type": "string"})", read_new_file,
                                                          show_path};

// An option that only applies in some runs is recorded in just those.
Recorded recorded_if(bool applies) { return applies ? Recorded::always : Recorded::never; }

}  // namespace

constexpr OptionKind<Analyses> analyses_kind{R"({"type": ["array", "string"]})", read_analyses,
                                             show_analyses};
constexpr OptionKind<std::filesystem::path> existing_file_kind{R"({"type": "string"})",
                                                               read_existing_file, show_path};

Option cold_cache_option(bool& cold_cache) {
  return option(cold_cache, kinds::on_switch,
                {"cold-cache", "", "Evict the CPU's caches before each step, outside its time",
                 Recorded::always});
}

Option trace_cap_option(std::int64_t& bytes) {
  return option(bytes, kinds::bytes,
                {"trace-cap", "SIZE", "Memory for the trace and its analysis (default 128MiB)",
                 Recorded::always});
}

Option warmup_precision_option(double& precision) {
  constexpr auto read = [](const Given& given) {
    const double share = kinds::fraction.read(given);
    if (!(share > 0)) throw InputError("expected more than 0");
    return share;
  };
  return option(precision, OptionKind<double>{kinds::fraction.schema, read, kinds::fraction.show},
                {"precision", "PERCENT",
                 "The largest effect of a warm-up or a shift of level to ignore (default 1%)"});
}

Option timeout_option(std::optional<std::chrono::nanoseconds>& timeout) {
  return option(
      timeout, kinds::time,
      {"timeout", "TIME", "End a step that takes longer, say where it was, and save the rest",
       Recorded::never});
}

Option collect_option(Analyses& analyses) {
  return option(
      analyses, analyses_kind,
      {.name = "collect",
       .value = "NAME[,…]",
       .help = "Analyse each op: hotspots, threading, uarch, hpc, memory-access, memory or all",
       .repeats = true});
}

Options peak_options(GivenPeaks& peaks) {
  constexpr auto read = [](const Given& given) {
    const double peak = kinds::number.read(given);
    if (!(peak > 0)) throw InputError("expected more than 0");
    return peak;
  };
  const OptionKind<double> kind{kinds::number.schema, read, kinds::number.show};
  return {
      option(peaks.tflops, kind,
             {"peak-tflops", "N", "One device's peak for the number type in use, for the MFU"}),
      option(peaks.gigabytes_per_second, kind,
             {"peak-bandwidth", "GB/S", "Its memory's peak, to tell what bounds an op"}),
  };
}

Options gpu_options(GpuOptions& gpu) {
  return {
      option(gpu.pacing, pacing_kind,
             {"pacing", "loop|step",
              "On a device: let the host run ahead (the default, but for latency), or wait after "
              "each step"}),
      option(gpu.wait, kinds::off_switch,
             {"no-gpu-wait", "", "End a step when it returns, even if the GPU is still busy"}),
      option(
          gpu.trace, kinds::off_switch,
          {"no-gpu-trace", "", "Make no further calls for the GPU's time, and leave CUPTI alone"}),
      option(gpu.cupti, existing_file_kind,
             {"cupti", "FILE", "The libcupti to load (default: the one that bench doctor finds)",
              Recorded::never}),
  };
}

Options traced_pass_options(RunOptions& options) {
  const Options own{
      trace_cap_option(options.trace_cap_bytes),
      option(options.traced_iters, kinds::count_or_auto,
             {"traced-iters", "N|auto", "Steps in the traced pass, where a heavy tracer is on"}),
      option(options.sample, kinds::on_switch,
             {"sample", "", "Sample the step's code, to explain the time that no span covers"}),
      collect_option(options.collect),
  };
  const Option cold_l2 =
      option(options.gpu.cold_l2, kinds::on_switch,
             {"cold-l2", "", "Flush the GPU's L2 cache before each step, outside its time"});
  return joined({own, peak_options(options.peaks), gpu_options(options.gpu), {cold_l2}});
}

Options options_of(RunOptions& options) {
  using enum Recorded;
  const Options measuring{
      option(options.warmup, kinds::count_or_auto,
             {"warmup", "N|auto", "Calls before measuring (default auto: until the step is steady)",
              always}),
      option(options.iters, kinds::count_or_auto,
             {"iters", "N|auto", "Steps to measure (default auto: until --precision or --max-time)",
              always}),
      option(options.precision, kinds::fraction,
             {"precision", "PERCENT",
              "Half-width of the median's interval to aim for, and the largest effect of a warm-up "
              "to ignore (default 1%)",
              options.iters ? Recorded::if_changed : Recorded::always}),
      option(options.max_warmup, kinds::time,
             {"max-warmup", "TIME", "Cap on an automatic warm-up (default 3s)",
              recorded_if(!options.warmup)}),
      option(options.max_time, kinds::time,
             {"max-time", "TIME", "Cap on automatic measuring (default 5s)",
              recorded_if(!options.iters)}),
      option(options.calls_per_sample, kinds::count_or_auto,
             {"calls-per-sample", "N|auto",
              "Calls to time together, for steps too short for the clock", always}),
      cold_cache_option(options.cold_cache),
      timeout_option(options.timeout),
      option(
          options.processes, kinds::integer,
          {"processes", "N", "Repeat in N fresh processes, for an interval that should reproduce"}),
      option(options.spread, kinds::time,
             {"spread", "TIME", "Over which they start (default 2s for each, up to 20s)"}),
      option(options.trace, kinds::off_switch,
             {"no-trace", "", "Only time the steps: no spans, counters or ledger", always}),
      option(options.trace_steps, window_kind,
             {"trace-steps", "FIRST,LAST", "Trace only these measured steps, counted from 0"}),
  };
  const Options one_process{
      option(options.cold_start, kinds::on_switch,
             {"cold-start", "",
              "Trace only the first call on the GPU, with its loading and compiling"}),
      option(options.gpu.save_cupti, new_file_kind,
             {"save-cupti", "FILE", "Also save CUPTI's raw records, for a bug report or a test",
              never}),
  };
  return joined({measuring, traced_pass_options(options), one_process});
}

}  // namespace stepbench
