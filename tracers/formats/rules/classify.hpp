#pragma once

#include <string_view>

#include "stepbench/trace/trace.hpp"
#include "stepbench/tracers/formats/origin.hpp"
#include "stepbench/tracers/formats/rules/rules.hpp"

// Decides which rules are asked about an event, and what their answer means. Each `rule` below is
// the one that decided, or null where none matched.
namespace stepbench::formats {

/// The origin that a rule about a Chrome event's `cat` stands for.
Origin origin_of_category(const Rule* rule);

struct Meaning {
  std::string_view name;  ///< part of the event's name: a TensorFlow op loses its type
  Category category = Category::host_ops;
  EventKind kind = EventKind::span;
  const Rule* rule = nullptr;
  bool launches_kernel = false;
  bool feeds_input = false;  ///< only a thread of an input pipeline does this
  bool is_step = false;
  bool is_container = false;  ///< on a device: it is no work of its own if it encloses other work
  bool keep = true;
};

Meaning host_meaning(std::string_view name, Origin origin, const Rules& rules = Rules::built_in());
Meaning device_meaning(std::string_view name, Origin origin,
                       const Rules& rules = Rules::built_in());

struct LaneMeaning {
  LaneKind kind = LaneKind::host;
  Origin origin = Origin::unknown;  ///< of its events that have no known category
  std::string_view device{};        ///< the part of the process's name that names the accelerator
  std::string_view stream{};
  const Rule* process_rule = nullptr;
  const Rule* thread_rule = nullptr;
};

LaneMeaning lane_meaning(std::string_view process, std::string_view thread, const Rules& rules);

}  // namespace stepbench::formats
