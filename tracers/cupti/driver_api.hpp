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
  driver_not_ready = 600,
  driver_context_destroyed = 709,
  driver_system_not_ready = 802,
  driver_kernel_mismatch = 803,
  driver_compat_unsupported = 804,
};

inline constexpr unsigned timed_event = 0;
inline constexpr unsigned untimed_event = 2;
inline constexpr unsigned non_blocking_stream = 1;
inline constexpr unsigned mapped_host_memory = 3;  ///< for every context
inline constexpr unsigned wait_until_at_least = 0;
inline constexpr int l2_bytes_attribute = 38;
/// The handles of the two default streams. Each context has its own.
inline constexpr std::uintptr_t legacy_stream = 1;
inline constexpr std::uintptr_t per_thread_stream = 2;

inline constexpr const char* driver_soname = "libcuda.so.1";

/// The functions of the CUDA driver that we call. Loads it; check `library.error()`.
struct DriverApi {
  DriverApi();

  /// "CUDA_ERROR_NO_DEVICE (100)".
  std::string describe(int status) const;

  /// Throws Error, which says what we were `doing` and names the cause, unless `status` is success.
  void check(int status, const char* doing) const;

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
  int (*error_text)(int status, const char** text);
  int (*attribute)(int* value, int which, int device);
  int (*memory_info)(std::size_t* free, std::size_t* total);
  int (*fill_on_stream)(std::uint64_t address, unsigned char value, std::size_t bytes,
                        void* stream);
  int (*allocate_on_host)(void** memory, std::size_t bytes, unsigned flags);
  int (*device_address)(std::uint64_t* address, void* memory, unsigned flags);
  int (*free_on_host)(void* memory);
  int (*create_stream)(void** stream, unsigned flags);
  int (*destroy_stream)(void* stream);
  int (*stream_context)(void* stream, void** context);
  int (*synchronize_stream)(void* stream);
  int (*wait_for_event)(void* stream, void* event, unsigned flags);
  int (*create_event)(void** event, unsigned flags);
  int (*destroy_event)(void* event);
  int (*record_event)(void* event, void* stream);
  int (*query_event)(void* event);
  int (*synchronize_event)(void* event);
  int (*elapsed_ms)(float* ms, void* start, void* end);
  /// These four serve only to calibrate, and are null together where a driver lacks them.
  int (*load_module)(void** module, const void* image);
  int (*unload_module)(void* module);
  int (*module_function)(void** function, void* module, const char* name);
  int (*launch)(void* function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                void* stream, void** arguments, void** extra);
  /// Null before CUDA 11.7.
  int (*wait_for_value)(void* stream, std::uint64_t address, std::uint32_t value, unsigned flags);
  /// An event after the work of all the context's streams. Null before CUDA 12.5.
  int (*record_context)(void* context, void* event);
};

}  // namespace stepbench::cuda
