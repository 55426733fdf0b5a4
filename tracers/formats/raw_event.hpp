#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "stepbench/tracers/formats/link_collector.hpp"
#include "stepbench/tracers/formats/origin.hpp"

namespace stepbench::formats {

/// A position in a builder's list of categories. 0 is that of events with none.
using CategoryId = std::uint16_t;

/// An event as a file gives it. Its meaning may depend on names that come later in the file.
struct RawEvent {
  Ns start_ns = 0;
  Ns end_ns = 0;
  NameId name = 0;
  LaneId lane = 0;
  Origin origin = Origin::unknown;
  DetailId detail : 20 = no_detail;
  std::uint32_t correlation = 0;
  /// A copy's bytes, or a step mark's number plus 1. 0: unknown.
  std::uint64_t amount : 48 = 0;
  CategoryId category = 0;

  void set_amount(std::int64_t count) {
    constexpr std::int64_t most = (std::int64_t{1} << 48U) - 1;
    amount = static_cast<std::uint64_t>(std::clamp<std::int64_t>(count, 0, most)) & most;
  }
};
static_assert(sizeof(RawEvent) <= 40);

/// What TensorFlow and XLA attach to an event, as XPlane stats or as Chrome arguments.
struct XlaStats {
  std::optional<std::int64_t> correlation, step_num;
  std::optional<std::string_view> memory_details;
  bool hlo_op = false, kernel = false, memset = false, traced_function = false;

  /// Sets the event's origin, correlation and amount, as far as these stats tell them.
  void apply(RawEvent& event) const;
};

/// A file's correlation id in the 32 bits that an Event has for it, never 0.
std::uint32_t correlation_of(std::int64_t id);

}  // namespace stepbench::formats
