#pragma once

#include <cstddef>
#include <string_view>

// Where the calls that queue work keep their stream, in the arguments that CUPTI hands to a
// callback. tests/gpu/stream_calls_check.cpp holds the offsets to NVIDIA's headers.
namespace stepbench::cuda::abi {

struct StreamCall {
  std::string_view name;  ///< as `plain_function` gives it
  std::size_t offset;
  bool in_config = false;  ///< the offset is within the struct that the first argument points to
};

inline constexpr StreamCall stream_calls[] = {
    {"cuLaunchKernel", 40},
    {"cuLaunchKernelEx", 32, true},
    {"cuLaunchCooperativeKernel", 40},
    {"cuGraphLaunch", 8},
    {"cuMemcpyAsync", 24},
    {"cuMemcpyHtoDAsync", 24},
    {"cuMemcpyDtoHAsync", 24},
    {"cuMemcpyDtoDAsync", 24},
    {"cuMemcpy2DAsync", 8},
    {"cuMemcpy3DAsync", 8},
    {"cuMemcpyPeerAsync", 40},
    {"cuMemsetD8Async", 24},
    {"cuMemsetD32Async", 24},
    {"cuStreamDestroy", 0},
    {"cudaLaunchKernel", 48},
    {"cudaLaunchKernelExC", 32, true},
    {"cudaLaunchCooperativeKernel", 48},
    {"cudaGraphLaunch", 8},
    {"cudaMemcpyAsync", 32},
    {"cudaMemcpy2DAsync", 56},
    {"cudaMemsetAsync", 24},
    {"cudaStreamDestroy", 0},
};

}  // namespace stepbench::cuda::abi
