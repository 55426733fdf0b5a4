#pragma once

// What a running step tells the timer.

#include <array>
#include <cstddef>
#include <cstdint>
#include "stepbench/result/items.hpp"
#include "stepbench/support/clock.hpp"
#include "stepbench/tracers/host/span.hpp"

namespace stepbench {

/// Reports the work of the step that runs on this thread, where that varies from step to step: the
/// tokens in its batch, for instance. The throughput then counts these. `unit` is in the plural; by
/// default it is the workload's.
void count_items(double count, SpanName unit = "") noexcept;

/// Says that the step on this thread has just produced a token. The result then has the time to the
/// first token and between tokens, with prefill and decode as phases.
void token_ready() noexcept;

/// How many tokens the step on this thread has produced so far.
std::int64_t tokens_so_far() noexcept;

/// A CUDA stream, such as a cudaStream_t. `device` says whose default stream a null handle means;
/// -1 is the current device.
struct GpuStream {
  void* handle = nullptr;
  int device = -1;

  bool operator==(const GpuStream&) const = default;
};

/// Says that the step on this thread queues work on that stream. The harness then follows only the
/// streams that the step names, so that other threads' work does not count. Call it in every step.
/// The stream must outlive the measurement.
void use_stream(void* stream, int device = -1) noexcept;

struct NamedStreams {
  std::array<GpuStream, 16> streams{};
  std::size_t count = 0;
  bool too_many = false;
};

/// Those that were named on this thread since the last call.
NamedStreams take_named_streams() noexcept;

/// Takes time that the harness itself spent inside the step on this thread out of that step.
void leave_out_of_step(Ns time_ns) noexcept;

/// Whether a measurement times steps on this thread now.
bool runs_steps() noexcept;
void set_runs_steps(bool runs) noexcept;

struct StepNotes {
  ItemCount items{};
  TokenCount tokens{};
  Ns left_out_ns = 0;
};

/// What was noted on this thread since the last call.
StepNotes take_step_notes() noexcept;

}  // namespace stepbench
