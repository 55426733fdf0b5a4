#include "stepbench/report/json/google_benchmark_writer.hpp"

#include <algorithm>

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

void write_benchmark(const Result& result, std::int64_t family, JsonWriter& json) {
  std::vector<ProcessSummary> repetitions = result.processes;
  if (repetitions.empty() && result.stats.n > 0) {
    repetitions.push_back({result.stats.n, result.stats.median_ns, result.stats.mean_ns});
  }
  const double share = cpu_share(result);
  for (const ProcessSummary& repetition : repetitions) {
    json.begin_object().key("name").string(result.name).key("run_name").string(result.name);
    json.key("family_index").integer(family).key("per_family_instance_index").integer(0);
    json.key("run_type").string("iteration").key("repetitions").integer(std::ssize(repetitions));
    json.key("repetition_index")
        .integer(&repetition - repetitions.data())
        .key("threads")
        .integer(1);
    json.key("iterations").integer(repetition.n * result.calls_per_sample);
    json.key("real_time")
        .number(repetition.mean_ns)
        .key("cpu_time")
        .number(repetition.mean_ns * share);
    json.key("time_unit").string("ns").key("median_ns").number(repetition.median_ns);
    for (const Category row : ledger_rows) {
      if (result.ledger_ns[row])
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
  if (result.arms.empty()) write_benchmark(result, 0, json);
  for (const Result& arm : result.arms) write_benchmark(arm, &arm - result.arms.data(), json);
  json.end().end();
}

}  // namespace stepbench
