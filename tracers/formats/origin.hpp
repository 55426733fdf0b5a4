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
  marker,  ///< an NVTX or ROCTX range
  python_frame,
  viztracer_frame,
  device_call,
  system_call,
  framework,
  compilation,
  input,
  collective,
  step_mark,
  kernel,  ///< this and the next two run on a device
  copy,
  memset,
  overhead,  ///< this and the rest are no work of the program's
  sync,      ///< says what a call waited for
  repeat,    ///< repeats other events
};

inline bool runs_on_device(Origin origin) {
  return origin >= Origin::kernel && origin <= Origin::memset;
}

/// What a thread or line holds. Of a device's lines, only those of the highest kind are read, since
/// the others repeat them.
enum class LaneKind : std::uint8_t {
  host,
  pipeline,  ///< a host thread that prepares input ahead of the step
  device_steps,
  ignored,
  device_copies,  ///< always read
  device_unknown,
  device_summary,
  stream,
};

}  // namespace stepbench::formats
