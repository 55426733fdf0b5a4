#pragma once

#include <utility>
#include <vector>

#include "stepbench/ledger/segments.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// When a thread was blocked (`wait`) or `preempted`. `order` is `TraceIndex::events_on` its track.
Segments off_cpu_of(const Trace& trace, std::span<const EventIndex> order);

/// Applies the ledger's rules (docs/ledger.md) to a trace. Making one takes O(n log n) in the
/// events; a step then takes time in proportion to what happens within it.
class Partition {
 public:
  explicit Partition(const TraceIndex& index);

  /// Covers the step's interval exactly, with the row that each instant goes to.
  Segments of(const Step& step) const;

  /// The same, and each segment says whose it is.
  Segments with_owners(const Step& step) const;
  /// The same, for a caller that has `host(step)` already.
  Segments with_owners(const Step& step, const Segments& host) const;

  /// What the host would claim in the step if no device were busy. Leaves gaps.
  Segments host(const Step& step) const;

  /// When any device is busy, over the whole trace.
  const Segments& device() const { return device_; }
  /// The same, and frees the host's claims, which take most of the memory.
  Segments only_device() && { return Partition{std::move(*this)}.device_; }

  /// How long the host did work of its own in this step while a device was busy.
  Ns overlap_ns(const Step& step, Segments host) const;

 private:
  std::vector<Segments> own_;  // by track: its claims in steps that it runs
  std::vector<Segments> off_cpu_;
  bool takes_turns_;  // on one CPU, a worker runs only while the step's thread does not
  Segments workers_;
  Segments device_;
};

/// Whether a segment of `Partition::with_owners` is a device's.
bool is_devices(const Segment& claim);

}  // namespace stepbench
