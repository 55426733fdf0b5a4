#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stepbench/trace/analyses.hpp"
#include "stepbench/tracers/record/recording.hpp"

namespace stepbench {

struct RecordOptions {
  std::vector<std::string> command{};
  /// Until the program calls ITT's resume.
  bool start_paused = false;
  /// The ranges that are steps, as in ReadOptions. Without any, each stretch of recording is one.
  std::string step_name{};
  /// Not `hpc` or `memory`, which need the program's help.
  Analyses collect{Analysis::hotspots};
  /// Bounds the memory of the ranges and their analysis.
  std::int64_t trace_cap_bytes = std::int64_t{512} << 20;
};

/// Runs a program as its ITT collector and its NVTX and CUDA injection library, and samples it with
/// its threads and children. Throws InputError if it cannot be started. Call it while this process
/// has one thread.
Recording record_program(const RecordOptions& options);

}  // namespace stepbench
