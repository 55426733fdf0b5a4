#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "stepbench/harness/latency/latency_options.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {

void wait_until(Ns time_ns) {
  constexpr Ns spin_ns = 200'000;
  constexpr Ns longest_sleep_ns = 50'000'000;
  for (Ns left = 0; (left = time_ns - now_ns()) > 0 && !interrupted();) {
    if (left > spin_ns)
      std::this_thread::sleep_for(
          std::chrono::nanoseconds{std::min(left - spin_ns, longest_sleep_ns)});
  }
}

std::vector<Slo> token_slos_of(const LatencyOptions& options) {
  std::vector<Slo> slos;
  for (const auto& [slo, metric] : {std::pair{&options.slo_ttft, "ttft"},
                                    {&options.slo_tpot, "tpot"},
                                    {&options.slo_itl, "itl"}}) {
    if (*slo) slos.emplace_back(**slo).metric = metric;
  }
  return slos;
}

std::optional<double> slo_percent(const LatencyOptions& options) {
  std::optional<double> highest;
  // A query has many gaps, so a few queries can be enough for a high percentile of them.
  for (const Slo& slo : all_slos(options.slo, token_slos_of(options)))
    highest = std::max(highest.value_or(0),
                       slo.metric == "itl" ? std::min(slo.percent, 90.0) : slo.percent);
  return highest;
}

void validate(const LatencyOptions& options) {
  validate(options.run);
  const std::optional<double> percent = slo_percent(options);
  const std::vector<std::string> scenarios{"auto", "single", "server", "offline"};
  const std::string& scenario = options.scenario;
  if (std::ranges::count(scenarios, scenario) == 0)
    throw InputError(unknown_name("scenario", scenario, scenarios));
  if (options.rate && !(*options.rate >= 1e-3 && *options.rate <= 1e12)) {
    throw InputError("the rate must be a positive number of queries a second");
  }
  if (options.rate && scenario != "auto" && scenario != "server")
    throw InputError("a rate applies only to the server scenario");
  if (scenario == "server" && !options.rate && !percent) {
    throw InputError("the server scenario needs --rate, or --slo to search for one");
  }
  if (options.concurrency < 1 || options.concurrency > 1024)
    throw InputError("concurrency must be from 1 to 1024");
  const bool single = scenario == "single" || (scenario == "auto" && !options.rate && !percent);
  if (single && options.concurrency > 1)
    throw InputError("concurrency applies to the server and offline scenarios");
  if (options.duration && options.duration->count() <= 0)
    throw InputError("the duration must be above 0");
  for (const Slo& slo : all_slos(options.slo, token_slos_of(options))) {
    if (!(slo.percent > 0 && slo.percent <= 99.99 && slo.limit_ns > 0))
      throw InputError("an SLO needs a percentile above 0 and up to 99.99, and a positive limit");
    if (slo.metric != "latency" && !options.run.trace)
      throw InputError("an SLO on tokens needs the trace; leave out --no-trace");
  }
  if (percent && options.run.iters && *options.run.iters < stats::samples_needed(*percent)) {
    throw InputError(fmt::format("an SLO on p{:g} needs {} queries or more", *percent,
                                 stats::samples_needed(*percent)));
  }
}

Slo parse_slo(const std::string& text) {
  const std::size_t sign = text.find_first_of("=<");
  const std::string name = lower_case(trim(text.substr(0, sign)));
  const auto percent = name == "median"        ? 50
                       : name.starts_with('p') ? to_number(name.substr(1))
                                               : std::nullopt;
  if (sign == std::string::npos || !percent) {
    throw InputError(
        fmt::format("expected a percentile and a time, such as p99=10ms, got '{}'", text));
  }
  return {*percent,
          static_cast<double>(parse_duration(text.substr(text.find_last_of("=<") + 1)).count())};
}

}  // namespace stepbench
