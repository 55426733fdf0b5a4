#pragma once

#include <string_view>

#include "stepbench/tracers/formats/json_cursor.hpp"
#include "stepbench/tracers/formats/reading.hpp"

namespace stepbench::formats {

/// Reads the members of a Chrome trace's outermost object, other than its events. Only those that
/// describe the work are kept, and never a recorded environment.
class ChromeHeader {
 public:
  ChromeHeader(TraceFile& file, const Rules& rules) : file_{file}, rules_{rules} {}

  /// Whether it is a key that profilers write there, and that no event has.
  static bool is_key(std::string_view key);

  /// Reads the value at the cursor. It may be given the same value twice.
  bool read(std::string_view key, JsonCursor& cursor);

  /// The time that `ts` counts from.
  Ns base_ns() const { return base_ns_; }

 private:
  bool read_devices(JsonCursor& cursor);
  bool read_log(bool errors, JsonCursor& cursor);

  TraceFile& file_;
  const Rules& rules_;
  Ns base_ns_ = 0;
};

}  // namespace stepbench::formats
