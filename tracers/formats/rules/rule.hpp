#pragma once

#include <cstdint>

#include "stepbench/support/name_pattern.hpp"
#include "stepbench/trace/category.hpp"

namespace stepbench::formats {

/// The text that a rule's pattern is matched against. docs/rules.md describes each.
enum class Subject : std::uint8_t {
  // Where an event is.
  category,
  threadless_category,
  process,
  thread,
  device_thread,
  tf1_lane,
  // What runs on a device.
  kernel,
  device_work,
  // What runs on the host.
  name,
  call,
  system_call,
  python,
  viztracer,
  session,
  range,
  op,
  tensorflow,
  marker,
  label,
  uncategorised,
  // What a profiler says about itself.
  overhead,
  message,
};

/// What a rule says that its subject is.
enum class Is : std::uint8_t {
  // The rows of the ledger, in the order of Category.
  input,
  host_ops,
  device_ops,
  transfer,
  collective,
  launch,
  compile,
  python,
  framework,
  other_code,
  wait,
  // Other events.
  group,
  step,
  setup,
  prefetch,
  copy,
  memset,
  container,
  ignored,
  // Categories that leave the rest to the event's name.
  op,
  annotation,
  call,
  kernel,
  viztracer,
  session,
  overhead,
  sync,
  // Processes and threads.
  host,
  tensorflow,
  markers,
  device,
  stream,
  summary,
  // Messages.
  loss,
};

/// The ledger's row that `is` names, or `otherwise` if it names none.
constexpr Category row_of(Is is, Category otherwise) {
  static_assert(static_cast<int>(Is::wait) == static_cast<int>(Category::wait));
  return is <= Is::wait ? static_cast<Category>(is) : otherwise;
}

struct Rule {
  Subject subject;
  NamePattern pattern;
  Is is;
};

}  // namespace stepbench::formats
