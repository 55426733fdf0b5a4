#pragma once

#include <cuda_runtime_api.h>

#include "stepbench/workloads/mnist/cuda/kernels.hpp"

namespace stepbench::gpu_check {

/// A kernel whose length can be chosen: a chain of dependent multiply-adds in each thread.
struct Churn {
  float* values;
  int rounds;

  STEPBENCH_EVERYWHERE void operator()(int i) const {
    float value = values[i];
    for (int round = 0; round < rounds; ++round) value = value * 0.999F + 1;
    values[i] = value;
  }
};

/// Queues one thread of it.
cudaError_t launch(Churn kernel, cudaStream_t stream);

}  // namespace stepbench::gpu_check
