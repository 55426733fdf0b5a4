// Holds the table of stream_calls.hpp to the toolkit's headers, at compile time.
#include <cupti.h>

#include <algorithm>
#include <cstddef>

#include "stepbench/tracers/cupti/stream_calls.hpp"

namespace {

using namespace stepbench::cuda::abi;

constexpr StreamCall in_headers[] = {
    {"cuLaunchKernel", offsetof(cuLaunchKernel_params, hStream)},
    {"cuLaunchKernelEx", offsetof(CUlaunchConfig, hStream), true},
    {"cuLaunchCooperativeKernel", offsetof(cuLaunchCooperativeKernel_params, hStream)},
    {"cuGraphLaunch", offsetof(cuGraphLaunch_params, hStream)},
    {"cuMemcpyAsync", offsetof(cuMemcpyAsync_params, hStream)},
    {"cuMemcpyHtoDAsync", offsetof(cuMemcpyHtoDAsync_v2_params, hStream)},
    {"cuMemcpyDtoHAsync", offsetof(cuMemcpyDtoHAsync_v2_params, hStream)},
    {"cuMemcpyDtoDAsync", offsetof(cuMemcpyDtoDAsync_v2_params, hStream)},
    {"cuMemcpy2DAsync", offsetof(cuMemcpy2DAsync_v2_params, hStream)},
    {"cuMemcpy3DAsync", offsetof(cuMemcpy3DAsync_v2_params, hStream)},
    {"cuStreamDestroy", offsetof(cuStreamDestroy_v2_params, hStream)},
    {"cuMemcpyPeerAsync", offsetof(cuMemcpyPeerAsync_params, hStream)},
    {"cuMemsetD8Async", offsetof(cuMemsetD8Async_params, hStream)},
    {"cuMemsetD32Async", offsetof(cuMemsetD32Async_params, hStream)},
    {"cudaLaunchKernel", offsetof(cudaLaunchKernel_v7000_params, stream)},
    {"cudaLaunchCooperativeKernel", offsetof(cudaLaunchCooperativeKernel_v9000_params, stream)},
    {"cudaGraphLaunch", offsetof(cudaGraphLaunch_v10000_params, stream)},
    {"cudaMemcpyAsync", offsetof(cudaMemcpyAsync_v3020_params, stream)},
    {"cudaMemcpy2DAsync", offsetof(cudaMemcpy2DAsync_v3020_params, stream)},
    {"cudaMemsetAsync", offsetof(cudaMemsetAsync_v3020_params, stream)},
    {"cudaStreamDestroy", offsetof(cudaStreamDestroy_v5050_params, stream)},
    {"cudaLaunchKernelExC", offsetof(cudaLaunchConfig_t, stream), true},
};

static_assert(std::ranges::is_permutation(stream_calls, in_headers, [](auto ours, auto theirs) {
  return ours.name == theirs.name && ours.offset == theirs.offset &&
         ours.in_config == theirs.in_config;
}));

}  // namespace
