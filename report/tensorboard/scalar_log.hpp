#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/workload.hpp"
#include "stepbench/support/descriptor.hpp"

namespace stepbench {

/// A TensorBoard event file of step times and metrics, which grows as a run goes on. Its steps are
/// the measured ones, counted from 0.
class ScalarLog {
 public:
  /// The file is made in `folder` when there is first something to write.
  explicit ScalarLog(const std::filesystem::path& folder);

  /// Appends the samples that are new since the last call, as `step_time_ms`, and `metrics` at the
  /// latest one. Where many are new, a point is the mean of several. It does I/O, so call it
  /// between steps. A failed write does not end the run: `finish` tries again.
  void add(std::span<const double> samples_ns, const Metrics& metrics);

  /// Appends the remaining samples, moves the file to `folder` if it is elsewhere, and removes the
  /// event files of earlier runs there. Throws Error if a write fails.
  void finish(const Result& result, const std::filesystem::path& folder);

 private:
  void queue(std::span<const double> samples_ns, const Metrics& metrics, std::size_t most_points);
  bool flush();

  std::filesystem::path path_;
  Descriptor file_;
  std::string unwritten_;
  std::size_t samples_seen_ = 0;
};

/// Makes a run with these options add to `log` a few times a second, between its measured steps.
/// `workload` and `log` must outlast the run.
void stream_scalars(RunOptions& options, Workload& workload, ScalarLog& log);

}  // namespace stepbench
