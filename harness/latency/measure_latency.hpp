#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "stepbench/harness/latency/latency_options.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench {

using MakeWorkload = std::function<std::unique_ptr<Workload>()>;

/// Measures a workload's step as a query, in one of MLPerf's scenarios. Each worker has a workload
/// of its own, so none has to be thread-safe. Errors are handled as by `run`.
Result measure_latency(const LatencyOptions& options, const MakeWorkload& make);

struct SweepSetting {
  std::string name;
  Settings parameters;
  MakeWorkload make;
};

/// Measures each setting, by default in the single scenario, and returns the best one's result. The
/// best has the most throughput among those that meet the SLO. `latency->sweep` lists them all.
Result sweep_latency(LatencyOptions options, const std::vector<SweepSetting>& settings);

}  // namespace stepbench
