#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/stats/summary.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// How the steps on a device were timed.
struct Pace {
  /// "loop": the host ran ahead, and a sample is the period of a loop. "step": the host waited
  /// after each step, and a sample is the latency of one call.
  std::string pacing = "step";
  /// What ends a step: "waits", the device's "events", or its share of one of the "blocks" of steps
  /// that have a wait at each end.
  std::string boundaries = "waits";
  std::int64_t block = 0;  ///< the samples in a block, where all but the last have the same number
  std::string reason{};    ///< why it is step pace although the user did not ask for that

  bool runs_ahead() const { return pacing == "loop"; }
  bool in_blocks() const { return boundaries == "blocks"; }
};
STEPBENCH_FIELDS(Pace) {
  STEPBENCH_FIELD(pacing, first);
  STEPBENCH_FIELD(boundaries, first);
  STEPBENCH_FIELD(block, first);
  STEPBENCH_FIELD(reason, first);
}

/// The time that one call keeps the device busy, without the host's time to launch its work.
struct DeviceTime {
  /// "events", which a held stream brings together, or "trace": the work that each traced step
  /// launched. Empty if neither gave a time.
  std::string source{};
  stats::Summary stats{};  ///< of `samples_ns` or, where there are none, of `throttled_ns`
  std::vector<double> samples_ns{};
  std::vector<double> throttled_ns{};  ///< taken while the clock was throttled
  /// What two events with no work between them measure. It is part of every sample.
  std::optional<double> empty_ns{};
  std::string no_events{};  ///< why events could not be used

  bool all_throttled() const { return samples_ns.empty() && !throttled_ns.empty(); }
  void summarize() { stats = stats::summarize(all_throttled() ? throttled_ns : samples_ns); }
};
STEPBENCH_FIELDS(DeviceTime) {
  STEPBENCH_FIELD(source, first_set);
  STEPBENCH_FIELD(stats, derived);
  STEPBENCH_FIELD(empty_ns, mean);
  STEPBENCH_FIELD(no_events, first_set);
  STEPBENCH_FIELD(samples_ns, append);
  STEPBENCH_FIELD(throttled_ns, append);
}

}  // namespace stepbench
