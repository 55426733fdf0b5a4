#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "stepbench/tracers/cupti/shared_library.hpp"

namespace stepbench::cuda {

enum DriverStatus : int {
  driver_success = 0,
  driver_not_initialized = 3,
  driver_is_stub = 34,
  driver_no_device = 100,
  driver_context_destroyed = 709,
  driver_system_not_ready = 802,
  driver_kernel_mismatch = 803,
  driver_compat_unsupported = 804,
};

inline constexpr const char* driver_soname = "libcuda.so.1";

/// The functions of the CUDA driver that we call. Loads it; check `library.error()`.
struct DriverApi {
  DriverApi();

  /// "CUDA_ERROR_NO_DEVICE (100)".
  std::string describe(int status) const;

  SharedLibrary library{driver_soname};
  int (*init)(unsigned flags);
  int (*version)(int* version);
  int (*error_name)(int status, const char** name);
  int (*device_count)(int* count);
  int (*device_name)(char* name, int size, int device);
  int (*device_bus_id)(char* id, int size, int device);
  int (*primary_state)(int device, unsigned* flags, int* active);
  int (*retain_primary)(void** context, int device);
  int (*release_primary)(int device);
  int (*current_context)(void** context);
  int (*current_device)(int* device);
  int (*push_context)(void* context);
  int (*pop_context)(void** context);
  int (*synchronize)();
  int (*allocate)(std::uint64_t* address, std::size_t bytes);
  int (*fill)(std::uint64_t address, unsigned char value, std::size_t bytes);
  int (*free)(std::uint64_t address);
};

}  // namespace stepbench::cuda
