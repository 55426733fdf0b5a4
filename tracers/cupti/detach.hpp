#pragma once

#include <filesystem>

#include "stepbench/tracers/cupti/contexts.hpp"

namespace stepbench::cuda {

/// Once it has been used, CUPTI slows every CUDA call until it is finalised. This finalises it, and
/// waits for the device. It does nothing while a profiler holds CUPTI, or before CUPTI 12.6, in
/// which finalising crashes programs that use CUDA graphs. `cupti` is as for `load_cupti`.
void detach_cupti(const Contexts& contexts, const std::filesystem::path& cupti);

}  // namespace stepbench::cuda
