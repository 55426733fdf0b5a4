#pragma once

#include <filesystem>

namespace stepbench {

/// What the harness does once it finds that the process uses CUDA.
struct GpuOptions {
  /// Ends each step only when every stream of every device in use is idle.
  bool wait = true;
  /// Adds a traced pass under CUPTI, unless another tracer of the run says `traces_gpu`.
  bool trace = true;
  /// The libcupti to load if none is loaded; empty searches for it.
  std::filesystem::path cupti{};
  /// Where to save CUPTI's raw records, if anywhere.
  std::filesystem::path save_cupti{};
};

}  // namespace stepbench
