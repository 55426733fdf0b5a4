#pragma once

#include <cstddef>
#include <cstdint>

// The little that we need of CUPTI's binary interface, so that the tracer builds without the CUDA
// toolkit. Records grow at their end, even within one soname, so each struct here is only the
// leading part that CUDA 12 and 13 share. tests/gpu/nvidia_headers_test.cpp holds every offset and
// number to NVIDIA's headers.
namespace stepbench::cuda::abi {

enum Status : int {
  success = 0,
  invalid_operation = 7,
  no_more_records = 12,
  invalid_kind = 21,
  virtual_device = 33,
  no_privileges = 35,
  already_subscribed = 39,
  virtual_device_no_privileges = 40,
  confidential_computing = 41,
  wsl_device = 45,
};

enum class Kind : std::uint32_t {
  memcpy = 1,
  memset = 2,
  driver = 4,
  runtime = 5,
  concurrent_kernel = 10,
  overhead = 17,
  peer_memcpy = 22,
  synchronization = 38,
  memory = 49,
  jit = 52,
};

enum class Overhead : std::uint32_t {
  driver_compiler = 1,
  buffer_flush = 1 << 16,
  instrumentation = 2 << 16,
  resource = 3 << 16,
  module_loading = 4 << 16,
  lazy_function_loading = 5 << 16,
  command_buffer_full = 6 << 16,
  buffer_request = 7 << 16,
};

inline constexpr std::uint32_t driver_domain = 1;
inline constexpr std::uint32_t runtime_domain = 2;
inline constexpr std::uint32_t thread_object = 2;
inline constexpr std::uint32_t stream_waits_for_event = 2;
inline constexpr std::uint32_t host_waits_for_stream = 3;
inline constexpr std::uint32_t host_waits_for_context = 4;
inline constexpr std::uint32_t jit_cache_load = 1;
inline constexpr std::uint32_t jit_cache_store = 2;
inline constexpr std::uint32_t zeroed_buffers_attribute = 5;
inline constexpr std::uint32_t system_thread_ids = 1;
inline constexpr std::uint32_t forced_flush = 1;
inline constexpr std::uint32_t on_entry = 0;
inline constexpr std::uint32_t allocation = 1;
inline constexpr std::uint32_t device_memory = 3;

/// Indexed by a copy's `direction` and by a memory kind, in Kineto's spelling.
inline constexpr const char* direction_names[] = {"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA",
                                                  "AtoD",    "DtoA", "DtoD", "HtoH", "PtoP"};
inline constexpr const char* memory_names[] = {"Unknown",       "Pageable",      "Pinned",
                                               "Device",        "Array",         "Managed",
                                               "Device Static", "Managed Static"};

struct Kernel {
  Kind kind;
  std::uint32_t configuration[3];
  std::uint64_t start, end, completed;
  std::uint32_t device, context, stream;
  std::uint32_t shape_and_memory[10];
  std::uint32_t correlation;
  std::int64_t grid_id;
  std::uint64_t name;  ///< the address of text that CUPTI owns
};

struct Memcpy {
  Kind kind;
  std::uint8_t direction, from, to, flags;
  std::uint64_t bytes, start, end;
  std::uint32_t device, context, stream, correlation, runtime_correlation;
};

struct PeerMemcpy {
  Kind kind;
  std::uint8_t direction, from, to, flags;
  std::uint64_t bytes, start, end;
  std::uint32_t device, context, stream;
  std::uint32_t ends[4];
  std::uint32_t correlation;
};

struct Memset {
  Kind kind;
  std::uint32_t value;
  std::uint64_t bytes, start, end;
  std::uint32_t device, context, stream, correlation;
  std::uint16_t flags, memory;
};

struct Call {
  Kind kind;
  std::uint32_t function;
  std::uint64_t start, end;
  std::uint32_t process, thread, correlation, status;
};

struct Synchronization {
  Kind kind;
  std::uint32_t type;
  std::uint64_t start, end;
  std::uint32_t correlation, context, stream;
};

struct OverheadRecord {
  Kind kind;
  Overhead cause;
  std::uint32_t object_kind;
  std::uint32_t process, thread, unused;  ///< where the object is a thread
  std::uint64_t start, end;
};

struct Jit {
  Kind kind;
  std::uint32_t entry, operation, device;
  std::uint64_t start, end;
  std::uint32_t correlation;
};

struct Memory {
  Kind kind;
  std::uint32_t operation, memory, correlation;
  std::uint64_t address, bytes, time;
};

/// What a callback learns of an API call.
struct CallbackData {
  std::uint32_t site;
  const char* function;
  const void* arguments;
  void* returned;
  const char* symbol;
  void* context;
};

using BufferRequest = void (*)(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records);
using BufferReturn = void (*)(void* context, std::uint32_t stream, std::uint8_t* buffer,
                              std::size_t size, std::size_t used);
using Callback = void (*)(void* user, std::uint32_t domain, std::uint32_t id, const void* data);
using Clock = std::uint64_t (*)();

}  // namespace stepbench::cuda::abi
