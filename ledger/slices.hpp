#pragma once

#include <algorithm>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// Cuts a step that holds very many events into equal parts. Partitioning takes memory in
/// proportion to the events covered, and a file of gigabytes may be a single step.
inline std::vector<Step> slices_of(const Step& step, const Trace& trace) {
  constexpr Ns events_in_slice = 20'000;
  const Ns events = std::ssize(trace.events) / std::max<Ns>(std::ssize(trace.steps), 1);
  const Ns count = std::clamp<Ns>(events / events_in_slice, 1, std::max<Ns>(step.wall_ns(), 1));
  std::vector<Step> slices(count, step);
  for (Ns i = 1; i < count; ++i) {
    slices[i - 1].end_ns = slices[i].start_ns = step.start_ns + step.wall_ns() / count * i;
  }
  return slices;
}

}  // namespace stepbench
