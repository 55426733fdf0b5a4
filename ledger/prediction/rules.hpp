#pragma once

// The names that a prediction needs to know, and the figures that it assumes. docs/what-if.md says
// where the figures come from.

#include <cstdint>
#include "stepbench/support/name_pattern.hpp"

namespace stepbench::prediction::rules {

// clang-format off
/// Host events that only start a collective, which a device or another thread then runs.
inline constexpr NamePattern collective_calls[] = {
    "nccl:*", "rccl:*", "xccl:*", "c10d::*", "_c10d_functional::*", "record_param_comms*",
    "Nccl*", "Collective*", "Horovod*",
};

inline constexpr NamePattern device_syncs[] = {"*DeviceSynchronize*", "*CtxSynchronize*", "*ThreadSynchronize*"};
/// These wait for the whole device, and no change to the program's own waits removes that.
inline constexpr NamePattern frees[] = {"cudaFree", "cudaFreeHost", "cuMemFree", "hipFree"};
inline constexpr NamePattern stream_waits[] = {"*StreamWaitEvent*"};

/// Collectives and copies, in lower case.
inline constexpr NamePattern all_reduces[] = {"*allreduce*", "*all_reduce*", "*all-reduce*"};
inline constexpr NamePattern uploads[] = {"*htod*", "*h2d*", "*hosttodevice*"};
inline constexpr NamePattern downloads[] = {"*dtoh*", "*d2h*", "*devicetohost*"};

/// The stages of tf.data that `num_parallel_calls` shares out.
inline constexpr NamePattern maps[] = {"*Map*", "functions of parallel maps"};

/// What a copy from pinned memory reaches, in bytes a nanosecond, by the name of the GPU.
inline constexpr NameRule<double> pinned_rates[] = {
    {"*V100*", 12}, {"*P100*", 12}, {"*T4*", 12}, {"*RTX 20*", 12},
    {"*H100*", 50}, {"*H200*", 50}, {"*B200*", 50}, {"*RTX 50*", 50}, {"*MI3*", 50},
    {"*", 24},
};
// clang-format on

inline constexpr std::int64_t launch_queue_depth = 1024;

/// Device work that starts later than this after its last known cause has another one.
inline constexpr std::int64_t usual_delay_ns = 30'000;

/// A figure that the trace cannot give. The bounds go into a prediction's range.
struct Assumed {
  double best;
  double usual;
  double worst;
};

inline constexpr Assumed graph_launch_ns{3'000, 10'000, 25'000};
inline constexpr Assumed graph_launch_per_kernel_ns{0, 200, 1'000};
inline constexpr Assumed gap_in_graph_ns{0, 1'000, 2'000};
/// A graph ends where the host works for this long without a launch.
inline constexpr double longest_captured_ns = 2e6;

inline constexpr double least_copy_ns = 2'000;
inline constexpr Assumed pinned_rate_factor{1.1, 1, 0.5};
inline constexpr Assumed pinning_bytes_per_ns{20, 10, 5};
inline constexpr Assumed asynchronous_copy_call_ns{3'000, 10'000, 20'000};

/// What it costs the step to take a batch from the queue of a thread, and from that of a process.
/// The producer pays as much again.
inline constexpr Assumed thread_hand_over_ns{1'000, 5'000, 50'000};
inline constexpr Assumed tf_data_hand_over_ns{20'000, 60'000, 200'000};
inline constexpr Assumed process_hand_over_ns{200'000, 700'000, 1'500'000};

/// The share of their speed that CPUs keep when all are busy, and when the threads of an op's pool
/// also have to take turns with workers.
inline constexpr Assumed busy_cpu_speed{1, 1, 0.85};
inline constexpr Assumed crowded_cpu_speed{1, 0.85, 0.5};

}  // namespace stepbench::prediction::rules
