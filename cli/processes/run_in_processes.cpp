#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "stepbench/cli/processes/fresh_processes.hpp"
#include "stepbench/cli/processes/worker_process.hpp"
#include "stepbench/cli/run_flags.hpp"
#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/pool_processes.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

std::int64_t parse_processes(const std::string& text) {
  const std::int64_t count = parse_integer(text);
  if (count < 1 || count > 1000) throw InputError("expected 1 to 1000 processes, got " + text);
  return count;
}

std::vector<std::string> flags_like(const Result& first, Arguments arguments,
                                    std::int64_t processes) {
  arguments.add("iters", std::to_string(first.stats.n), "--iters");
  arguments.add("calls-per-sample", std::to_string(first.calls_per_sample), "--calls-per-sample");
  // The cap is for the whole result.
  const std::int64_t cap = std::get<std::int64_t>(first.settings.at("trace_cap"));
  arguments.add("trace-cap", std::to_string(std::max<std::int64_t>(cap / processes, 64 << 10)),
                "--trace-cap");
  std::vector<std::string> flags = arm_flags(
      {{.workload = *arguments.text("workload"), .parameters = assignments_of(arguments)}});
  for (const Flag& flag : run_flags()) {
    if (const auto value = arguments.text(flag.name))
      flags.push_back(fmt::format("--{}={}", flag.name, *value));
  }
  flags.emplace_back("--task=run");
  return flags;
}

}  // namespace

Result run_in_processes(const Arguments& arguments, const std::function<Result()>& first,
                        const OnProgress& on_progress) {
  using namespace std::chrono_literals;
  const std::int64_t count = arguments.parsed("processes", parse_processes).value_or(1);
  if (count > 1) refuse_in_job("--processes");
  // Processes that run back to back share the machine's mood, and their interval is too narrow.
  const auto spread = arguments.parsed("spread", parse_duration)
                          .value_or(std::min<std::chrono::nanoseconds>(2s * (count - 1), 20s));
  const Ns start = now_ns();
  std::vector<Result> runs;
  runs.push_back(first());
  if (count == 1 || !runs.front().complete) return std::move(runs.front());

  const std::vector<std::string> flags = flags_like(runs.front(), arguments, count);
  try {
    for (std::int64_t done = 1; done < count && runs.back().complete && !interrupted(); ++done) {
      if (on_progress) on_progress({"processes", done, count});
      const Ns due = start + spread.count() / (count - 1) * done;
      while (now_ns() < due && !interrupted()) std::this_thread::sleep_for(20ms);
      if (!interrupted()) runs.push_back(result_from_json(WorkerProcess{"", flags}.receive()));
    }
  } catch (...) {
    mark_incomplete(runs.back(), interrupted() ? nullptr : std::current_exception());
  }
  if (std::ssize(runs) < count) mark_incomplete(runs.back(), nullptr);

  Result result = pool_processes(std::move(runs));
  result.settings["processes"] = count;
  result.settings["spread"] = fmt::format("{}s", std::chrono::duration<double>{spread}.count());
  add_findings(result);
  return result;
}

}  // namespace stepbench::cli
