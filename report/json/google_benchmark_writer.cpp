#include "stepbench/report/json/google_benchmark_writer.hpp"

#include <algorithm>

#include "stepbench/result/failure.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/json_writer.hpp"

namespace stepbench {
namespace {

void write_context(const Result& result, JsonWriter& json) {
  json.key("context").begin_object().key("date").string(result.created);
  json.key("executable").string("stepbench " + result.version);
  if (const auto& machine = result.machine) {
    json.key("host_name").string(machine->host).key("num_cpus").integer(machine->cpus);
    json.key("cpu_scaling_enabled")
        .boolean(!machine->governor.empty() && machine->governor != "performance");
    json.key("library_build_type").string(machine->optimized ? "release" : "debug");
  }
  json.key("caches").begin_array().end().end();
}

// The CPU time of the step's thread, as a share of the wall time. The format has no way to say
// "unknown".
double cpu_share(const Result& result) {
  double cpu_ns = 0;
  double wall_ns = 0;
  for (const StepLedger& step : result.steps) {
    if (!step.os) continue;
    cpu_ns += static_cast<double>(std::min(step.os->cpu_ns, step.wall_ns));
    wall_ns += static_cast<double>(step.wall_ns);
  }
  return wall_ns > 0 ? cpu_ns / wall_ns : 1;
}

void begin_repetition(const std::string& name, std::int64_t family, std::int64_t index,
                      std::int64_t count, JsonWriter& json) {
  json.begin_object().key("name").string(name).key("run_name").string(name);
  json.key("family_index").integer(family).key("per_family_instance_index").integer(0);
  json.key("run_type").string("iteration").key("repetitions").integer(count);
  json.key("repetition_index").integer(index).key("threads").integer(1);
}

// As Google Benchmark writes a case that called SkipWithError.
void write_failure(const std::string& name, const std::string& failure, std::int64_t family,
                   JsonWriter& json) {
  begin_repetition(name, family, 0, 1, json);
  json.key("error_occurred").boolean(true).key("error_message").string(failure);
  json.key("iterations").integer(0).key("real_time").number(0).key("cpu_time").number(0);
  json.key("time_unit").string("ns").end();
}

// An arm fails with the comparison that it is part of.
void write_benchmark(const Result& result, const Result& whole, std::int64_t family,
                     JsonWriter& json) {
  for (const Result* part : {&result, &whole}) {
    if (const std::string failure = failure_of(*part); !failure.empty())
      return write_failure(result.name, failure, family, json);
  }
  std::vector<ProcessSummary> repetitions = result.processes;
  if (repetitions.empty() && result.stats.n > 0) {
    repetitions.push_back({result.stats.n, result.stats.median_ns, result.stats.mean_ns});
  }
  const double share = cpu_share(result);
  for (const ProcessSummary& repetition : repetitions) {
    begin_repetition(result.name, family, &repetition - repetitions.data(), std::ssize(repetitions),
                     json);
    json.key("iterations").integer(repetition.n * result.calls_per_sample);
    json.key("real_time")
        .number(repetition.mean_ns)
        .key("cpu_time")
        .number(repetition.mean_ns * share);
    json.key("time_unit").string("ns").key("median_ns").number(repetition.median_ns);
    for (const Category row : ledger_rows) {
      if (result.breakdown_ns[row])
        json.key(std::string{name_of(row)} + "_ns").number(row_per_step_ns(result, row));
    }
    json.end();
  }
}

}  // namespace

void write_google_benchmark_json(const Result& result, std::ostream& out) {
  JsonWriter json{out, 3};
  json.begin_object();
  write_context(result, json);
  json.key("benchmarks").begin_array();
  std::int64_t family = 0;
  if (result.arms.empty()) write_benchmark(result, result, family++, json);
  for (const Result& arm : result.arms) write_benchmark(arm, result, family++, json);
  for (const Unpaired& left : result.unpaired) {
    if (left.failure.empty()) continue;
    write_failure(left.name + " (" + left.side + ")", left.failure, family++, json);
  }
  json.end().end();
}

}  // namespace stepbench
