#include "stepbench/workloads/mnist/cuda/module/launch.hpp"

namespace stepbench::mnist::kernels {

constexpr int block = 128;

// C linkage keeps the names short in traces.
#define STEPBENCH_DEFINE_LAUNCH(Kernel, name)                                                  \
  extern "C" __global__ void name(Kernel kernel, int threads) {                                \
    const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);                     \
    if (i < threads) kernel(i);                                                                \
  }                                                                                            \
  cudaError_t launch(Kernel kernel, int threads, cudaStream_t stream) {                        \
    void* arguments[] = {&kernel, &threads};                                                   \
    return cudaLaunchKernel(name, (threads + block - 1) / block, block, arguments, 0, stream); \
  }

STEPBENCH_MLP_KERNELS(STEPBENCH_DEFINE_LAUNCH)

}  // namespace stepbench::mnist::kernels
