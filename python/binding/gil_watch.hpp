#pragma once

#include <cstdint>

#include "stepbench/support/descriptor.hpp"

namespace stepbench::python {

/// Tells, from any thread, whether the thread that made it is waiting for the GIL.
class GilWatch {
 public:
  GilWatch();

  /// False where the kernel does not show a thread's system call.
  bool waiting() const;

 private:
  Descriptor system_call_;
  std::uintptr_t runtime_begin_ = 0;
  std::uintptr_t runtime_end_ = 0;
};

}  // namespace stepbench::python
