#pragma once

namespace stepbench {

/// While one exists, no block that this thread frees raises glibc's thresholds, whichever library
/// frees it; see support/large_blocks.hpp. It is for work that other libraries do for us, such as
/// stopping a framework's profiler. Making one takes up to a few milliseconds.
class QuietFrees {
 public:
  QuietFrees();
  QuietFrees(const QuietFrees&) = delete;
  QuietFrees& operator=(const QuietFrees&) = delete;
  ~QuietFrees();
};

}  // namespace stepbench
