#include "stepbench/harness/latency/latency_option_list.hpp"

#include <fmt/format.h>

#include "stepbench/harness/options/run_option_list.hpp"

namespace stepbench {
namespace {

Slo read_slo(const Given& given) { return parse_slo(single_text(given)); }
Value show_slo(const Slo& slo) { return fmt::format("p{}={}s", slo.percent, slo.limit_ns / 1e9); }
constexpr OptionKind<Slo> slo_kind{R"({"type": "string"})", read_slo, show_slo};

}  // namespace

Options options_of(LatencyOptions& options) {
  using enum Recorded;
  const Options own{
      option(options.scenario, kinds::text,
             {"scenario", "single|server|offline",
              "Default: server with --rate or --slo, else single", always}),
      option(options.rate, kinds::number,
             {"rate", "QPS", "Poisson arrivals a second, for the server scenario"}),
      option(options.concurrency, kinds::integer,
             {"concurrency", "N", "Workers, for the server and offline scenarios (default 1)",
              always}),
      option(
          options.duration, kinds::time,
          {"duration", "TIME", "Default 5s; 1s for each trial of a search, or setting of a sweep"}),
      option(options.run.iters, kinds::count_or_auto,
             {"iters", "N", "A number of queries, in place of --duration", always}),
      option(options.slo, slo_kind,
             {"slo", "p99=10ms",
              "Exit 3 if it is missed; without --rate, find the highest that meets it"}),
      option(options.slo_ttft, slo_kind,
             {"slo-ttft", "p99=200ms", "The same for the time to the first token"}),
      option(options.slo_tpot, slo_kind,
             {"slo-tpot", "p99=50ms", "The same for a query's mean time for each later token"}),
      option(options.slo_itl, slo_kind,
             {"slo-itl", "p99=80ms", "The same for single gaps between tokens"}),
  };
  Options as_in_a_run = options_of(options.run);
  std::erase_if(as_in_a_run, [](const Option& option) {
    return option.name != "warmup" && option.name != "max-warmup" && option.name != "no-trace" &&
           option.name != "timeout";
  });
  return joined({own, as_in_a_run, traced_pass_options(options.run)});
}

}  // namespace stepbench
