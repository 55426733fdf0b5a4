#include <fmt/format.h>

#include <optional>
#include <string>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> slow_tail(const Result& result) {
  if (!result.latency || !result.latency->tail || result.latency->overloaded) return std::nullopt;
  const Tail& tail = *result.latency->tail;
  if (tail.slow_ns < 2 * tail.typical_ns || tail.causes.empty()) return std::nullopt;
  const TailCause& cause = tail.causes.front();
  std::string remedy = "Find the slow queries in the timeline, and see what differs in that code.";
  if (cause.kind == "queueing")
    remedy = "Lower the rate or add workers, and look for a slow query ahead of them.";
  if (cause.kind == "preemption" || cause.kind == "lateness")
    remedy = "Give the process CPUs of its own.";
  for (const TailCause& other : tail.causes) {
    if (other.kind == "page_faults")
      remedy = "They take page faults: reuse buffers, or allocate them at start-up.";
  }
  return Finding{
      "slow_tail",
      fmt::format(
          "The slowest 1% of queries take {}, against a typical {}. What differs most is {}.",
          format_duration(tail.slow_ns), format_duration(tail.typical_ns),
          cause.kind == "op" ? "the op '" + cause.name + "'" : cause.name),
      remedy, tail.slow_ns - tail.typical_ns};
}

}  // namespace stepbench::rules
