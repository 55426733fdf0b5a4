#pragma once

#include <string_view>

#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/formats/origin.hpp"

// Works out what an event is from its name. The names themselves are listed in name_rules.hpp.
namespace stepbench::formats {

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

struct LaneMeaning {
  LaneKind kind = LaneKind::host;
  std::string_view device;  ///< the part of the process's name that names the accelerator
  std::string_view stream;
};

LaneMeaning lane_meaning(std::string_view process, std::string_view thread);

}  // namespace stepbench::formats
