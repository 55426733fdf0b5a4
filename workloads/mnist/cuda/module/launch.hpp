#pragma once

#include <cuda_runtime_api.h>

#include "stepbench/workloads/mnist/cuda/kernels.hpp"

namespace stepbench::mnist::kernels {

/// Queues `threads` threads of the kernel.
#define STEPBENCH_DECLARE_LAUNCH(Kernel, name) \
  cudaError_t launch(Kernel kernel, int threads, cudaStream_t stream);
STEPBENCH_MLP_KERNELS(STEPBENCH_DECLARE_LAUNCH)
#undef STEPBENCH_DECLARE_LAUNCH

}  // namespace stepbench::mnist::kernels
