#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "stepbench/cli/processes/fresh_processes.hpp"
#include "stepbench/cli/processes/remote_arms.hpp"
#include "stepbench/cli/run_flags.hpp"
#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/compare/pool_rounds.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/timing/load_meter.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

// Shares the budget out between processes. More of them beat longer ones, since the ratio differs
// more from process to process than within one, until starting them takes half of the time.
class Schedule {
 public:
  explicit Schedule(std::optional<std::chrono::nanoseconds> budget)
      : budget_ns_{budget ? budget->count() : 2'000'000'000}, stretches_{!budget} {}

  /// How long the next process is to run its steps, or nothing if there is to be none.
  std::optional<Ns> next() {
    const Ns now = now_ns();
    if (done_ > 0) overhead_ns_ = std::max<Ns>(now - last_start_ns_ - last_slice_ns_, 1);
    last_start_ns_ = now;
    const Ns left = start_ns_ + budget_ns_ - now;
    if (done_ == 0) return take(std::min<Ns>(budget_ns_ / 5, 1'000'000'000));
    const bool fits = left >= overhead_ns_ + shortest_slice_ns;
    const bool owed = done_ < 3 || (stretches_ && done_ < 10 && now - start_ns_ < 60'000'000'000);
    if (!fits)
      return owed ? take(stretches_ ? 4 * shortest_slice_ns : shortest_slice_ns) : std::nullopt;
    const Ns more =
        std::max<Ns>({std::min<Ns>(left / (2 * overhead_ns_), 40 - done_), 10 - done_, 1});
    return take(std::max(left / more - overhead_ns_, shortest_slice_ns));
  }

  Ns budget_ns() const { return budget_ns_; }

 private:
  static constexpr Ns shortest_slice_ns = 15'000'000;

  std::optional<Ns> take(Ns slice_ns) {
    ++done_;
    return last_slice_ns_ = slice_ns;
  }

  Ns budget_ns_;
  bool stretches_;  // with no budget given, ten processes matter more than two seconds
  Ns start_ns_ = now_ns();
  Ns last_start_ns_ = 0;
  Ns last_slice_ns_ = 0;
  Ns overhead_ns_ = 0;
  std::int64_t done_ = 0;
};

Result one_round(const std::vector<ArmSpec>& arms, std::vector<std::string> flags,
                 const RoundOptions& options) {
  if (!arms.front().program.empty()) {
    RemoteArms remote{arms, flags, options.seed};
    return run_round(remote, options);
  }
  std::ranges::copy(arm_flags(arms), std::back_inserter(flags));
  flags.insert(flags.end(), {options.pilot ? "--task=pilot" : "--task=round",
                             fmt::format("--seed={}", options.seed),
                             fmt::format("--max-time={}ns", std::max<Ns>(options.duration_ns, 1))});
  if (options.warmup) flags.push_back(fmt::format("--warmup={}", *options.warmup));
  return result_from_json(WorkerProcess{"", flags}.receive());
}

}  // namespace

Result compare_in_processes(const std::vector<ArmSpec>& arms, const Arguments& arguments,
                            const OnProgress& on_progress) {
  const std::string statistic = arguments.text("statistic").value_or("auto");
  refuse_in_job("a comparison");
  check_statistic(statistic);
  RoundOptions options{.pilot = true, .cold_cache = arguments.flag("cold-cache")};
  arguments.read("warmup", options.warmup, parse_count);
  validate({.warmup = options.warmup});
  std::vector<std::string> flags;
  for (const std::string name : {"cold-cache", "no-trace"}) {
    if (arguments.flag(name)) flags.push_back("--" + name);
  }

  Schedule schedule{arguments.parsed("budget", parse_duration)};
  const LoadMeter load;
  std::random_device seeds;
  std::vector<Result> rounds;
  while (const std::optional<Ns> slice = schedule.next()) {
    options.duration_ns = *slice;
    options.seed = seeds();
    try {
      rounds.push_back(one_round(arms, flags, options));
    } catch (...) {
      if (rounds.empty() && !interrupted()) throw;
      mark_incomplete(rounds.emplace_back(), interrupted() ? nullptr : std::current_exception());
    }
    if (interrupted()) mark_incomplete(rounds.back(), nullptr);
    if (!rounds.back().complete) break;
    const Settings& found = rounds.back().settings;
    if (found.contains("needs_warmup"))
      options.warmup = std::get<std::int64_t>(found.at("needs_warmup"));
    options.pilot = false;
    if (on_progress) on_progress({"processes", std::ssize(rounds)});
  }

  std::vector<std::string> labels;
  labels.reserve(arms.size());
  for (const ArmSpec& arm : arms) labels.push_back(arm.label);
  Result result = judge_across_processes(std::move(rounds), labels, statistic);
  const bool one_workload =
      std::ranges::count(arms, arms[0].workload, &ArmSpec::workload) == std::ssize(arms);
  result.name = one_workload ? arms[0].workload : "workloads";
  result.settings.insert(
      {{"vary", *arguments.text("vary")},
       {"budget", fmt::format("{}s", static_cast<double>(schedule.budget_ns()) / 1e9)},
       {"warmup", options.warmup ? Value{*options.warmup} : Value{"auto"}},
       {"cold_cache", options.cold_cache}});
  if (!result.arms.empty()) {
    result.parameters = result.arms[0].parameters;
    std::erase_if(result.parameters, [&](const auto& entry) {
      return std::ranges::any_of(result.arms, [&](const Result& arm) {
        return text_of(arm.parameters, entry.first) != to_text(entry.second);
      });
    });
  }
  if (result.machine) result.machine->other_load = load.other_load();
  add_findings(result);
  return result;
}

}  // namespace stepbench::cli
