#pragma once

// NVML's numbers. tests/gpu/nvidia_headers_test.cpp holds them to nvml.h.
namespace stepbench::cuda::nvml_abi {

inline constexpr int sm_clock = 1;
inline constexpr int memory_clock = 2;
inline constexpr int die_sensor = 0;

inline constexpr unsigned long long power_cap = 0x4;
inline constexpr unsigned long long hardware_slowdown = 0x8;
inline constexpr unsigned long long heat = 0x20 | 0x40;
inline constexpr unsigned long long power_brake = 0x80;

}  // namespace stepbench::cuda::nvml_abi
