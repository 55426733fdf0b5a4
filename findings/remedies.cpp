#include "stepbench/findings/remedies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/name_pattern.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

// In a change, {} is the time that the rule found at stake.
// clang-format off
constexpr NameRule<const char*> remedy_changes[] = {
    {"straggler", "no_straggler"},
    {"needless_sync", "no_sync"},
    {"loss_fetched_every_step", "no_sync"},
    {"launch_bound", "cuda_graph"},
    {"kernels_launched_one_by_one", "cuda_graph"},
    {"pageable_input", "pinned"},
    {"copy_heavy", "remove=row:transfer"},
    {"input_copy_not_overlapped", "remove=kernel:Memcpy HtoD*"},
    {"exposed_communication", "speed=row:collective:2"},
    {"buffer_broadcasts", "remove=kernel:*Broadcast*"},
    {"layout_transposes", "save=row:device_ops:{}"},
    {"unfused_optimizer", "speed=phase:optimizer:2"},
    {"reorders", "remove=op:reorder"},
    {"blocked", "save=row:wait:{}"},
    {"overhead_bound", "save=host:{}"},
    {"device_starved", "save=host:{}"},
    {"allocator_stall", "save=host:{}"},
    {"host_copies", "save=host:{}"},
    {"garbage_collection", "save=host:{}"},
    {"gil_contention", "save=host:{}"},
    {"recompilation", "save=host:{}"},
    {"page_faults", "save=host:{}"},
    {"lock_contention", "save=host:{}"},
    {"oversubscribed", "save=host:{}"},
    {"thread_imbalance", "save=host:{}"},
    {"remote_memory", "save=host:{}"},
    {"below_roof", "save=host:{}"},
    {"memory_bound", "save=host:{}"},
};
// clang-format on

std::string input_change(const Result& result) {
  if (result.input && !result.predicted_step_ns.empty() &&
      result.input->best_pipeline != result.input->pipeline &&
      result.input->best_pipeline != "naive")
    return result.input->best_pipeline;
  for (const Prediction& each : result.what_if) {
    const bool feeds = each.change == "prefetch" || (each.change.starts_with("workers=") &&
                                                     each.change.find('+') == std::string::npos);
    if (feeds && !each.gains_nothing()) return each.change;
  }
  // More workers would not help, so the remedy is to make the input cheaper.
  return result.input && !result.input->limiting_stage.empty()
             ? "speed=stage:" + result.input->limiting_stage + ":2"
             : "speed=input:2";
}

std::string saving(const char* change, double ns) {
  return ns < 1 ? "" : fmt::format(fmt::runtime(change), format_duration(ns));
}

}  // namespace

std::string change_for(const Finding& finding, const Result& result) {
  if (!result.arms.empty()) return "";
  if (finding.code == "input_bound") return input_change(result);
  // Where a remedy only makes work faster, it is taken to halve that work.
  if (finding.code == "float32_gemms") return saving("save=family:gemm:{}", finding.stake_ns / 2);
  if (finding.code == "hot_function") return saving("save=host:{}", finding.stake_ns / 2);
  const std::optional<const char*> change = first_match(remedy_changes, finding.code);
  return !change                                     ? ""
         : std::string_view{*change}.ends_with("{}") ? saving(*change, finding.stake_ns)
                                                     : *change;
}

const Prediction* prediction_for(const Result& result, std::string_view change) {
  const auto found = std::ranges::find(result.what_if, change, &Prediction::change);
  return found == result.what_if.end() ? nullptr : &*found;
}

}  // namespace stepbench::rules
