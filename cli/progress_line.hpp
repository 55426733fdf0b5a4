#pragma once

#include <functional>

#include "stepbench/harness/run_options.hpp"

namespace stepbench::cli {

/// A line on standard error that is rewritten as the work goes on, and erased at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// Empty where standard error is no terminal.
  std::function<void(const Progress&)> callback();

 private:
  Ns start_ns_ = now_ns();
  bool shown_ = false;
};

}  // namespace stepbench::cli
