#pragma once

#include <cstdint>

// What kind of source an event or a line of a trace file comes from.
namespace stepbench::formats {

/// What a file says that an event is, apart from its name.
enum class Origin : std::uint8_t {
  unknown,
  trace_me,  ///< on a host thread of TensorFlow or XLA, where ops, internals and annotations mix
  op,
  annotation,
  python_frame,
  device_call,
  framework,
  compilation,
  input,
  step_mark,
  kernel,  ///< this and the next two run on a device
  copy,
  memset,
  not_work,  ///< repeats other events, or describes the profiler
};

/// What a thread or line holds. Of a device's lines, only those of the highest kind are read, since
/// the others repeat them.
enum class LaneKind : std::uint8_t {
  host,
  pipeline,  ///< a host thread that prepares input ahead of the step
  device_steps,
  derived,
  device_summary,
  stream,
};

}  // namespace stepbench::formats
