#pragma once

#include <optional>

#include "stepbench/tracers/collect/import_patch.hpp"

namespace stepbench {

/// While one exists, `posix_memalign` reuses the hole that an earlier block of the same size left.
///
/// glibc looks for a hole that is larger by the alignment, and gives the spare bytes on each side
/// back. PyTorch's profiler keeps small records, which land in just those bytes. A freed tensor's
/// hole is then too small for the next one, so the heap grows by megabytes in each step, and the
/// ops that touch the new pages seem slower than they are.
class ReusedHoles {
 public:
  ReusedHoles();

 private:
  std::optional<collect::ImportPatch> patch_;
};

}  // namespace stepbench
