#pragma once

#include <cstdint>
#include <string_view>

#include "stepbench/trace/trace.hpp"

// Works out what an event is from its name. The names themselves are listed in name_rules.hpp.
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

/// The origin that a Chrome event's `cat` stands for.
Origin origin_of_category(std::string_view category);

struct Meaning {
  std::string_view name;  ///< part of the event's name: a TensorFlow op loses its type
  Category category = Category::host_ops;
  EventKind kind = EventKind::span;
  bool launches_kernel = false;
  bool feeds_input = false;  ///< only a thread of an input pipeline does this
  bool keep = true;
};

Meaning host_meaning(std::string_view name, Origin origin);
Meaning device_meaning(std::string_view name, Origin origin);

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

struct LaneMeaning {
  LaneKind kind = LaneKind::host;
  std::string_view device;  ///< the part of the process's name that names the accelerator
  std::string_view stream;
};

LaneMeaning lane_meaning(std::string_view process, std::string_view thread);

}  // namespace stepbench::formats
