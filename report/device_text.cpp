#include "stepbench/report/device_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "stepbench/report/comparison_text.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/trace/families.hpp"

namespace stepbench {
namespace {

std::vector<std::string> pace_phrases(const Result& result) {
  if (!result.pace) return {};
  const Pace& pace = *result.pace;
  if (pace.in_blocks())
    return {fmt::format("the period of a loop, from blocks of {} samples", pace.block)};
  if (pace.runs_ahead()) return {"the period of a loop, from the device's events"};
  return {"the latency of one call" + (pace.reason.empty() ? "" : ", since " + pace.reason)};
}

std::vector<std::string> time_phrases(const Result& result) {
  if (!result.device_time) return {};
  const DeviceTime& time = *result.device_time;
  if (time.source.empty()) return {"not measured: " + time.no_events};
  std::vector<std::string> phrases{"median " + format_duration(time.stats.median_ns)};
  if (time.source == "trace") {
    phrases.push_back(fmt::format("busy time in {} traced steps", format_count(time.stats.n)));
    if (!time.no_events.empty()) phrases.push_back("not from events: " + time.no_events);
  } else {
    phrases.push_back(fmt::format("from events around {} calls", format_count(time.stats.n)));
    if (time.empty_ns > 0)
      phrases.push_back(format_duration(*time.empty_ns) + " of it is the events' own");
  }
  if (result.gpu) phrases.emplace_back(result.gpu->cold_l2 ? "cold L2" : "warm L2");
  if (time.all_throttled()) {
    phrases.emplace_back("all were throttled");
  } else if (!time.throttled_ns.empty()) {
    phrases.push_back(format_count(std::ssize(time.throttled_ns)) + " throttled calls left out");
  }
  return phrases;
}

std::vector<std::string> launched_phrases(const Result& result) {
  if (!result.device_diagnosis || !result.device_diagnosis->launched) return {};
  const LaunchedWork& work = *result.device_diagnosis->launched;
  const auto busy_ns = static_cast<double>(work.busy_ns);
  if (work.late_ns * 100 <= work.busy_ns && !runs_ahead(result)) return {};
  return {format_duration(per_step(result, busy_ns)) + " of device work a step",
          format_percent(static_cast<double>(work.late_ns) / std::max(busy_ns, 1.0)) +
              " of it ran after that step's end"};
}

std::vector<std::string> peak_phrases(const Result& result) {
  std::vector<std::string> phrases;
  for (const GpuDevice& device : result.gpu ? result.gpu->devices : std::vector<GpuDevice>{}) {
    if (!device.peak_bytes || !device.memory_bytes) continue;
    phrases.push_back(fmt::format(
        "peak {} of {} on GPU {}", format_bytes(static_cast<double>(*device.peak_bytes)),
        format_bytes(static_cast<double>(*device.memory_bytes)), device.ordinal));
  }
  if (!phrases.empty()) phrases.emplace_back("by all processes");
  return phrases;
}

}  // namespace

std::string pace_text(const Result& result) {
  std::set<std::string> paces{pacing_of(result)};
  for (const Result& arm : result.arms) paces.insert(pacing_of(arm));
  paces.erase("");
  return paces.size() == 1 ? fmt::format("at {} pace", *paces.begin()) : "";
}

std::vector<TextField> device_fields(const Result& result) {
  std::vector<TextField> fields{{"pace", pace_phrases(result)},
                                {"device time", time_phrases(result)},
                                {"launched", launched_phrases(result)},
                                {"GPU memory", peak_phrases(result)}};
  std::erase_if(fields, [](const TextField& field) { return field.phrases.empty(); });
  return fields;
}

TextTable graphs_table(const Result& result, std::size_t most) {
  constexpr std::size_t most_graphs = 4;
  TextTable table{{"CUDA graph", "per step", "calls"}, 2};
  if (!result.device_diagnosis) return table;
  const auto add = [&](std::string name, Ns device_ns, std::int64_t count) {
    table.rows.push_back({std::move(name),
                          format_duration(per_step(result, static_cast<double>(device_ns))),
                          format_number(per_step(result, static_cast<double>(count)))});
  };
  const std::span graphs{result.device_diagnosis->graphs};
  for (const GraphLaunch& graph : graphs.first(std::min(graphs.size(), most_graphs))) {
    add(graph.op.empty() ? graph.call
                         : fmt::format("{} in {}", graph.call, shortened_to(graph.op, 40)),
        graph.device_ns, graph.count);
    const std::span kernels{graph.kernels};
    for (const GraphKernel& kernel : kernels.first(std::min(kernels.size(), most)))
      add("↳ " + shortened_to(short_kernel_name(kernel.name), 60), kernel.device_ns, kernel.count);
  }
  return table;
}

std::vector<std::string> device_phrases(const Result& result, const Comparison& comparison) {
  const auto& first = result.arms.at(comparison.first).device_time;
  const auto& second = result.arms.at(comparison.second).device_time;
  if (!first || !second || first->source.empty() || second->source.empty()) return {};
  std::vector<std::string> phrases{fmt::format("{} against {}",
                                               format_duration(second->stats.median_ns),
                                               format_duration(first->stats.median_ns))};
  if (!comparison.device) {
    phrases.emplace_back(first->source == second->source
                             ? "no verdict, since the calls were not paired"
                             : "no verdict, since one is from events and one from a trace");
    return phrases;
  }
  const DeviceComparison& device = *comparison.device;
  const Comparison alike{.ratio = device.ratio,
                         .ratio_ci = device.ratio_ci,
                         .confidence = comparison.confidence,
                         .verdict = device.verdict};
  phrases.insert(phrases.begin(), verdict_text(alike));
  phrases.push_back("ratio " + ratio_text(device.ratio));
  phrases.push_back(interval_text(alike));
  phrases.push_back(
      fmt::format("from events around {} pairs of calls", format_count(device.pairs)));
  if (first->all_throttled() || second->all_throttled()) phrases.emplace_back("all were throttled");
  return phrases;
}

}  // namespace stepbench
