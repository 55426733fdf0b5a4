#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stepbench/trace/trace.hpp"

// The names by which our own tracers tell the attribution what an event or a counter stands for.
namespace stepbench::conventions {

/// A group for one call of a layer: "layer: encoder.0.attention (Attention)". The model itself has
/// an empty path. A path that starts with a dot continues that of the layer around the call.
inline constexpr std::string_view layer = "layer: ";
/// A call that makes the host wait for a device: "sync: item()". Its detail has the user's line.
inline constexpr std::string_view sync = "sync: ";
/// Time that another tool's profiler took from a thread: "profiler: Activity Buffer Request".
inline constexpr std::string_view profiler = "profiler: ";
/// A group of no length at the moment at which a step has produced a token.
inline constexpr char token[] = "token ready";

/// Input spans of a DataLoader with workers.
inline constexpr std::string_view wait_for_workers = "wait for workers";
inline constexpr std::string_view start_workers = "start workers";
inline constexpr std::string_view first_batch = "wait for an epoch's first batch";
inline constexpr std::string_view stop_workers = "stop workers";

/// Counters. This one is followed by a stage's name, and holds its time for one batch.
inline constexpr std::string_view background_stage = "ns a batch in ";
inline constexpr std::string_view loader_workers = "DataLoader workers";
inline constexpr std::string_view worker_cpu_share = "share of a worker's fetch on a CPU";
inline constexpr std::string_view op_threads = "threads for ops";
inline constexpr std::string_view host_tensor_bytes = "bytes in tensors on the host";
inline constexpr std::string_view device_tensor_bytes = "bytes in tensors on the device";
/// These three count only what was allocated while the profiler ran.
inline constexpr std::string_view new_device_bytes = "bytes in new allocations on the device";
inline constexpr std::string_view new_host_tensor_bytes = "bytes in new tensors on the host";
inline constexpr std::string_view new_device_tensor_bytes = "bytes in new tensors on the device";
inline constexpr std::string_view resident_bytes = "resident bytes";

inline bool is_profilers_own(const Trace& trace, const Event& event) {
  return event.category == Category::other_code && trace.names[event.name].starts_with(profiler);
}

/// By name: whether its events only say where other work happens, and so are no ops.
inline std::vector<bool> markers_of(const Trace& trace) {
  std::vector<bool> markers(trace.names.size());
  for (NameId id = 0; id < markers.size(); ++id) {
    const std::string& name = trace.names[id];
    markers[id] = name.starts_with(layer) || name.starts_with(sync) || name == token;
  }
  return markers;
}

}  // namespace stepbench::conventions
