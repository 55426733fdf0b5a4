#include "stepbench/tracers/os/switch_log.hpp"

#include <algorithm>

namespace stepbench {
namespace {

constexpr std::size_t ring_pages = 32;  // 4,096 switches out in one step, with pages of 4 KiB

perf_event_attr switches_only() {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_DUMMY;
  attributes.context_switch = 1;
  attributes.sample_id_all = 1;
  attributes.sample_type = PERF_SAMPLE_TIME;
  attributes.exclude_kernel = 1;  // all that an unprivileged user may ask for
  attributes.exclude_hv = 1;
  return attributes;
}

}  // namespace

SwitchLog::SwitchLog(std::size_t capacity) : capacity_{capacity} { set_watching(true); }

void SwitchLog::set_watching(bool on) {
  if (!on) ring_.reset();
  if (on && !ring_) lost_ |= !ring_.emplace(switches_only(), ring_pages).error().empty();
}

void SwitchLog::keep(Ns start_ns, Ns end_ns) {
  if (!ring_) return;
  const auto take = [&](const perf_event_header& header, std::span<const std::uint64_t> body) {
    if (header.type == PERF_RECORD_LOST) lost_ = true;
    if (header.type != PERF_RECORD_SWITCH) return;
    const auto time = static_cast<Ns>(body[0]);
    if ((header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0) {
      open_ = {std::max(time, start_ns), 0,
               (header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0};
      return;
    }
    open_.end_ns = std::min(time, end_ns);
    if (open_.start_ns != 0 && open_.start_ns < open_.end_ns) {
      lost_ = lost_ || absences_.size() == capacity_;
      if (!lost_) absences_.push_back(open_);
    }
    open_ = {};
  };
  ring_->drain(std::cref(take));
  // The thread is running now, so an off-CPU interval with no end means that the ring overflowed.
  lost_ = lost_ || open_.start_ns != 0;
}

void SwitchLog::add_to(Trace& trace, TrackId track) const {
  for (const Absence& absence : absences_) {
    trace.events.push_back({.start_ns = absence.start_ns,
                            .end_ns = absence.end_ns,
                            .name = trace.names.intern(absence.preempted ? "preempted" : "blocked"),
                            .track = track,
                            .category = absence.preempted ? Category::preempted : Category::wait,
                            .kind = EventKind::off_cpu});
  }
}

}  // namespace stepbench
