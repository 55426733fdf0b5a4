#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "stepbench/support/clock.hpp"

namespace stepbench::tensorboard {

struct Stat {
  std::string_view name{};
  std::variant<std::int64_t, std::string_view> value{};
};

/// Encodes one XPlane (tsl/profiler/protobuf/xplane.proto), line by line.
class PlaneWriter {
 public:
  /// Times count from `origin_ns`: picoseconds since the epoch would overflow.
  PlaneWriter(std::int64_t id, std::string_view name, Ns origin_ns);

  void add_stat(const Stat& stat);

  /// The id of events that the profiler classifies by `name` and shows as `label`.
  std::int64_t event_type(const std::string& name, std::string_view label = {});

  /// Events come in order of start, the outer first. An event of zero length is given one
  /// picosecond.
  void add_event(std::int64_t type, Ns start_ns, Ns end_ns, std::span<const Stat> stats);
  /// Puts the events added since the last call into a new line, if there are any.
  void end_line(std::int64_t id, std::string_view name);

  /// Writes the plane as a field of an XSpace. Such fields can follow one another.
  void write(std::ostream& out) const;

 private:
  std::string encoded(const Stat& stat);
  std::int64_t stat_id(std::string_view name);

  Ns origin_ns_;
  std::string plane_;
  std::string line_;
  std::int64_t lines_ = 0;
  std::map<std::string, std::int64_t> event_types_;
  std::map<std::string, std::int64_t, std::less<>> stat_ids_;
};

}  // namespace stepbench::tensorboard
