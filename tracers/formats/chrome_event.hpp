#pragma once

#include <string_view>

#include "stepbench/tracers/formats/detail_collector.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

namespace stepbench::formats {

/// The members of a trace event that any dialect needs. They point into the stream's window.
struct ChromeEvent {
  JsonText ph, cat, name, pid, tid, ts, dur, id;
  /// The text of `args`, and those of its members that decide what the event is.
  std::string_view args;
  JsonText label;  ///< `name`, in a metadata event
  JsonText long_name, correlation, bytes, step_num, hlo_op, tf_function_call, sequence_number;
  JsonText kernel_details, memcpy_details, memset_details, rank;
  RawDetail detail;
};

/// Reads the object at the cursor, whose text starts at `text`.
bool parse_event(JsonCursor& cursor, const char* text, ChromeEvent& event);

/// The same for an event's `args` alone.
bool parse_arguments(JsonCursor& cursor, const char* text, ChromeEvent& event);

/// Any other member of `args`. It reads them again, so it is for rare events.
JsonText argument(const ChromeEvent& event, std::string_view name);

}  // namespace stepbench::formats
