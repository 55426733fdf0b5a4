#pragma once

#include <vector>

#include "stepbench/ledger/segments.hpp"
#include "stepbench/result/diagnosis.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// Finds the parts of a device's idle time that have a single cause on the host: the allocator, the
/// profiler, or one long stretch of code.
class Stalls {
 public:
  explicit Stalls(const TraceIndex& index);

  /// Takes the idle parts of `step`, or of one slice of it. Slices must come in order of time.
  void add(const Segments& idle, const Step& step);
  void finish(DeviceDiagnosis& into);

 private:
  struct Stretch {
    Ns start_ns = 0;
    Ns end_ns = 0;
    Ns code_ns = 0;  // in the host's own code: not in input, a wait, a copy or a compilation
    Ns unattributed_ns = 0;
    const Step* step = nullptr;
  };

  void close_stretch();
  std::string costliest_surrounding() const;

  const TraceIndex& index_;
  Segments in_profiler_;
  Segments in_either_;  // the profiler or the allocator
  Ns allocator_ns_ = 0;
  Ns profiler_ns_ = 0;
  Stretch open_;
  std::vector<Stretch> long_;
};

}  // namespace stepbench
