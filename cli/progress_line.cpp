#include "stepbench/cli/progress_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "stepbench/support/units.hpp"

namespace stepbench::cli {

ProgressLine::~ProgressLine() {
  if (shown_) std::cerr << "\r\x1b[K" << std::flush;
}

std::function<void(const Progress&)> ProgressLine::callback() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return [this](const Progress& progress) {
    shown_ = true;
    std::cerr << fmt::format("\r\x1b[K{} {}{}, {} s", progress.activity,
                             format_count(progress.done),
                             progress.total ? " of " + format_count(*progress.total) : "",
                             (now_ns() - start_ns_) / 1'000'000'000)
              << std::flush;
  };
}

}  // namespace stepbench::cli
