#pragma once

#include <cstdint>
#include <memory>

namespace stepbench {

namespace collect {
class ImportPatch;
}

/// Totals of the calls to malloc and related functions while hooks existed, on any thread but
/// stepbench's own.
struct HeapTotals {
  std::int64_t allocations = 0;
  std::int64_t bytes = 0;      ///< as asked for
  std::int64_t net_bytes = 0;  ///< allocated minus freed, in the allocator's own block sizes
};

/// While one exists, the loaded libraries' calls to malloc and related functions are counted. While
/// spans are recorded, they are also marked in the trace. Before and after, they go straight to the
/// allocator.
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
