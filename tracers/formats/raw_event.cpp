#include "stepbench/tracers/formats/raw_event.hpp"

#include <limits>

#include "stepbench/tracers/formats/lane_table.hpp"

namespace stepbench::formats {

std::uint32_t correlation_of(std::int64_t id) {
  constexpr std::uint64_t ids = std::numeric_limits<std::uint32_t>::max();
  return static_cast<std::uint32_t>(id == 0 ? ids : (static_cast<std::uint64_t>(id) - 1) % ids + 1);
}

void XlaStats::apply(RawEvent& event) const {
  if (correlation) {
    event.correlation = correlation_of(*correlation);
    event.origin = Origin::device_call;  // on a stream, the lane overrules this
  } else if (step_num) {
    event.origin = Origin::step_mark;
    event.set_amount(std::min<std::int64_t>(*step_num, max_event_bytes) + 1);
  } else if (hlo_op) {
    event.origin = Origin::op;
  } else if (traced_function) {
    event.origin = Origin::compilation;
  }
  if (memory_details) {
    event.origin = memset ? Origin::memset : Origin::copy;
    const std::size_t size =
        std::min(memory_details->find("size:"), memory_details->find("bytes:"));
    if (size != std::string_view::npos) {
      event.set_amount(number_in(memory_details->substr(size)).value_or(0));
    }
  } else if (kernel) {
    event.origin = Origin::kernel;
  }
}

}  // namespace stepbench::formats
