#pragma once

#include <optional>

#include "stepbench/harness/step_notes.hpp"
#include "stepbench/tracers/host/span.hpp"

namespace stepbench::python {

/// Times its scope as the step's `input`. It records nothing within another such scope, or on a
/// thread that runs no steps, such as one that prefetches.
class Fetching {
 public:
  Fetching() {
    if (depth()++ == 0 && runs_steps()) span_.emplace("next batch", Category::input);
  }
  Fetching(const Fetching&) = delete;
  Fetching& operator=(const Fetching&) = delete;
  ~Fetching() { --depth(); }

 private:
  static int& depth() {
    thread_local int open = 0;
    return open;
  }

  std::optional<Span> span_;
};

}  // namespace stepbench::python
