#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stepbench/trace/analyses.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"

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

/// Ends the name of a oneDNN primitive's range on a thread that only helps with it.
inline constexpr std::string_view pool_share_suffix = " (pool's share)";

struct Recording {
  TraceFile file{};
  int exit_code = 0;
  int signal = 0;  ///< that ended the program; 0 if it exited
  std::vector<std::string> notes{};
};

/// Runs a program as its ITT collector and its NVTX and CUDA injection library, and samples it with
/// its threads and children. Throws InputError if it cannot be started. Call it while this process
/// has one thread.
Recording record_program(const RecordOptions& options);

}  // namespace stepbench
