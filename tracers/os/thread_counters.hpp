#pragma once

#include "stepbench/support/descriptor.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// Reads the operating system's counters for the thread that made it. A reading takes about a
/// microsecond, so it belongs between steps.
class ThreadCounters {
 public:
  ThreadCounters();

  /// What the thread used since the previous call.
  OsUsage lap();

 private:
  Ns run_queue_ns() const;

  Descriptor schedstat_;
  OsUsage totals_;
  Ns wall_ns_ = 0;
  Ns queued_ns_ = 0;
  Ns summed_ns_ = 0;
};

/// The process's resident memory now.
std::int64_t resident_bytes();

}  // namespace stepbench
