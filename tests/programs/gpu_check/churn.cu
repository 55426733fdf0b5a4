#include "tests/programs/gpu_check/churn.hpp"

namespace stepbench::gpu_check {

extern "C" __global__ void churn(Churn kernel, int threads) {
  if (static_cast<int>(threadIdx.x) < threads) kernel(static_cast<int>(threadIdx.x));
}

cudaError_t launch(Churn kernel, cudaStream_t stream) {
  int threads = 1;
  void* arguments[] = {&kernel, &threads};
  return cudaLaunchKernel(churn, 1, threads, arguments, 0, stream);
}

}  // namespace stepbench::gpu_check
