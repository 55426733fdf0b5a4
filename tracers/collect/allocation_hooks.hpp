#pragma once

#include <cstdint>
#include <memory>

namespace stepbench {

namespace collect {
class ImportPatch;
}

/// What went through malloc and its kin while hooks existed, on any thread but our own.
struct HeapTotals {
  std::int64_t allocations = 0;
  std::int64_t bytes = 0;      ///< as asked for
  std::int64_t net_bytes = 0;  ///< allocated minus freed, in the allocator's own block sizes
};

/// While one exists, the calls that the loaded libraries make to malloc and its kin are counted
/// and, while spans are recorded, marked in the trace. Before and after, nothing of ours is in
/// their way.
class AllocationHooks {
 public:
  AllocationHooks();
  ~AllocationHooks();

  /// Only differences between two readings mean anything.
  static HeapTotals totals();

 private:
  std::unique_ptr<collect::ImportPatch> patch_;
};

}  // namespace stepbench
