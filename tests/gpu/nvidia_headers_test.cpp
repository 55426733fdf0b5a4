// Built once for each release of CUPTI, with its headers, and run with its library.
#include <cupti_activity.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <cupti_version.h>
#include <fmt/format.h>
#if __has_include(<nvml.h>)
#include <nvml.h>
#endif

#include <cstdlib>
#include <cstring>

#include "stepbench/tracers/cupti/driver_api.hpp"
#include "stepbench/tracers/cupti/nvml_abi.hpp"
#include "stepbench/tracers/cupti/session.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;
using namespace stepbench::cuda;

namespace {

// The structs that this release writes are the newest in its header; the build names them.
using Kernel = NEWEST_Kernel;
using Memcpy = NEWEST_Memcpy;
using PeerMemcpy = NEWEST_MemcpyPtoP;
using Memset = NEWEST_Memset;
using Synchronization = NEWEST_Synchronization;
using Overhead = NEWEST_Overhead;
using Jit = NEWEST_Jit;

// The library of 13.5 walks no buffer without a driver, so only its structs can be tested.
#define WALKS_WITHOUT_DRIVER (CUPTI_API_VERSION < 130200)

constexpr std::uint32_t thread = 4242;

// Every byte that a test does not set is noise, so that a wrong offset cannot read a lucky zero.
class Buffer {
 public:
  template <class Record>
  void add(CUpti_ActivityKind kind, std::uint64_t start, std::uint64_t end, const auto& fill) {
    Record record;
    std::memset(&record, 0x5a, sizeof record);
    record.kind = kind;
    record.start = start;
    record.end = end;
    fill(record);
    unwalked_.sizes.push_back(sizeof record);
    if constexpr (std::is_same_v<Record, Kernel>) {
      unwalked_.kernel_names[reinterpret_cast<std::uint64_t>(record.name)] = record.name;
    }
    words_.resize(words_.size() + sizeof record / 8);
    std::memcpy(&words_[words_.size() - sizeof record / 8], &record, sizeof record);
  }

  void call(CUpti_ActivityKind kind, CUpti_CallbackId function, const char* name,
            std::uint64_t start, std::uint32_t correlation) {
    unwalked_.function_names[std::uint64_t{kind} << 32 | function] = name;
    add<CUpti_ActivityAPI>(kind, start, start + 100, [&](auto& r) {
      r.cbid = function, r.threadId = thread, r.correlationId = correlation, r.returnValue = 0;
    });
  }

  Trace walk() {
    const char* library = std::getenv("REAL_CUPTI");
    REQUIRE(library != nullptr);
    Capture capture;
    const CuptiApi api{library};
    if (WALKS_WITHOUT_DRIVER) {
      add_buffer(api, {reinterpret_cast<std::uint8_t*>(words_.data()), words_.size() * 8}, capture);
    } else {
      capture = unwalked_;
      capture.bytes.assign(reinterpret_cast<const char*>(words_.data()), words_.size() * 8);
    }
    Trace trace;
    add_to_trace(capture, trace);
    return trace;
  }

 private:
  std::vector<std::uint64_t> words_;
  Capture unwalked_;
};

std::vector<std::string> lines_of(const Trace& trace) {
  std::vector<std::string> lines;
  lines.reserve(trace.events.size());
  for (const Event& e : trace.events) {
    const Track& track = trace.tracks[e.track];
    lines.push_back(fmt::format("{}-{} {} [{}] on {}/{} #{} {}B", e.start_ns, e.end_ns,
                                trace.names[e.name], name_of(e.category), track.device, track.id,
                                e.correlation, std::int64_t{e.bytes}));
  }
  return lines;
}

constexpr bool same(auto ours, auto theirs) {
  return static_cast<std::uint64_t>(ours) == static_cast<std::uint64_t>(theirs);
}

// The numbers that the buffers below do not exercise.
static_assert(same(abi::invalid_operation, CUPTI_ERROR_INVALID_OPERATION));
static_assert(same(abi::virtual_device, CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED));
static_assert(same(abi::no_privileges, CUPTI_ERROR_INSUFFICIENT_PRIVILEGES));
static_assert(same(abi::already_subscribed, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED));
static_assert(same(abi::virtual_device_no_privileges,
                   CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES));
static_assert(same(abi::confidential_computing, CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED));
static_assert(same(abi::invalid_kind, CUPTI_ERROR_INVALID_KIND));
static_assert(same(abi::zeroed_buffers_attribute, CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER));
static_assert(same(abi::system_thread_ids, CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM));
static_assert(same(abi::forced_flush, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
static_assert(same(abi::stream_waits_for_event,
                   CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT));
static_assert(same(abi::host_waits_for_stream,
                   CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE));
static_assert(same(abi::host_waits_for_context,
                   CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE));
static_assert(offsetof(abi::Synchronization, context) == offsetof(Synchronization, contextId));
static_assert(offsetof(abi::Synchronization, stream) == offsetof(Synchronization, streamId));
static_assert(same(abi::jit_cache_store, CUPTI_ACTIVITY_JIT_OPERATION_CACHE_STORE));
static_assert(same(abi::Overhead::buffer_flush, CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH));
static_assert(same(abi::Overhead::instrumentation, CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION));
static_assert(same(abi::Overhead::resource, CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE));
#if CUPTI_API_VERSION >= 28
static_assert(same(abi::wsl_device, CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED));
static_assert(same(abi::Overhead::module_loading,
                   CUPTI_ACTIVITY_OVERHEAD_RUNTIME_TRIGGERED_MODULE_LOADING));
static_assert(same(abi::Overhead::lazy_function_loading,
                   CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING));
static_assert(same(abi::Overhead::command_buffer_full,
                   CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL));
static_assert(same(abi::Overhead::buffer_request, CUPTI_ACTIVITY_OVERHEAD_ACTIVITY_BUFFER_REQUEST));
#endif
static_assert(same(driver_not_initialized, CUDA_ERROR_NOT_INITIALIZED));
static_assert(same(driver_is_stub, CUDA_ERROR_STUB_LIBRARY));
static_assert(same(driver_no_device, CUDA_ERROR_NO_DEVICE));
static_assert(same(driver_context_destroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED));
static_assert(same(driver_system_not_ready, CUDA_ERROR_SYSTEM_NOT_READY));
static_assert(same(driver_kernel_mismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH));
static_assert(same(driver_compat_unsupported, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE));
static_assert(same(driver_not_ready, CUDA_ERROR_NOT_READY));
static_assert(same(timed_event, CU_EVENT_DEFAULT) && same(untimed_event, CU_EVENT_DISABLE_TIMING));
static_assert(same(non_blocking_stream, CU_STREAM_NON_BLOCKING));
static_assert(same(mapped_host_memory, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
static_assert(same(wait_until_at_least, CU_STREAM_WAIT_VALUE_GEQ));
static_assert(same(l2_bytes_attribute, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
static_assert(same(abi::Kind::memory, CUPTI_ACTIVITY_KIND_MEMORY2));
static_assert(same(abi::allocation, CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION));
static_assert(same(abi::device_memory, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE));
static_assert(offsetof(abi::Memory, memory) == offsetof(NEWEST_Memory, memoryKind));
static_assert(offsetof(abi::Memory, bytes) == offsetof(NEWEST_Memory, bytes));
static_assert(offsetof(abi::Memory, time) == offsetof(NEWEST_Memory, timestamp));
static_assert(same(abi::on_entry, CUPTI_API_ENTER));
static_assert(offsetof(abi::CallbackData, arguments) ==
              offsetof(CUpti_CallbackData, functionParams));
static_assert(offsetof(abi::CallbackData, context) == offsetof(CUpti_CallbackData, context));
#ifdef NVML_API_VERSION
static_assert(same(nvml_abi::sm_clock, NVML_CLOCK_SM) &&
              same(nvml_abi::memory_clock, NVML_CLOCK_MEM));
static_assert(same(nvml_abi::die_sensor, NVML_TEMPERATURE_GPU));
static_assert(same(nvml_abi::power_cap, nvmlClocksThrottleReasonSwPowerCap));
static_assert(same(nvml_abi::hardware_slowdown, nvmlClocksThrottleReasonHwSlowdown));
static_assert(same(nvml_abi::heat, nvmlClocksThrottleReasonSwThermalSlowdown |
                                       nvmlClocksThrottleReasonHwThermalSlowdown));
static_assert(same(nvml_abi::power_brake, nvmlClocksThrottleReasonHwPowerBrakeSlowdown));
#endif

// Two functions are called alike if their arguments agree in size, and in that of what they point
// to.
template <class T>
constexpr std::size_t pointee_size() {
  using Target = std::remove_pointer_t<T>;
  if constexpr (std::is_pointer_v<T> && std::is_scalar_v<Target>) {
    return sizeof(Target);  // NOLINT(bugprone-sizeof-expression): it may be a pointer
  } else {
    return 0;
  }
}

template <class Result, class... Arguments>
constexpr auto shape(std::type_identity<Result (*)(Arguments...)> /*function*/) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): arguments may be pointers
  return std::array{std::size_t{std::is_void_v<Result>},
                    (sizeof(Arguments) * 100 + pointee_size<Arguments>())...};
}

#define CALLED_ALIKE(ours, theirs)                             \
  static_assert(shape(std::type_identity<decltype(ours)>{}) == \
                shape(std::type_identity<decltype(&(theirs))>{}))

CALLED_ALIKE(CuptiApi::version, cuptiGetVersion);
CALLED_ALIKE(CuptiApi::status_name, cuptiGetResultString);
CALLED_ALIKE(CuptiApi::function_name, cuptiGetCallbackName);
CALLED_ALIKE(CuptiApi::subscribe, cuptiSubscribe);
CALLED_ALIKE(CuptiApi::unsubscribe, cuptiUnsubscribe);
CALLED_ALIKE(CuptiApi::get_thread_id_type, cuptiGetThreadIdType);
CALLED_ALIKE(CuptiApi::set_thread_id_type, cuptiSetThreadIdType);
CALLED_ALIKE(CuptiApi::get_attribute, cuptiActivityGetAttribute);
CALLED_ALIKE(CuptiApi::set_attribute, cuptiActivitySetAttribute);
CALLED_ALIKE(CuptiApi::register_clock, cuptiActivityRegisterTimestampCallback);
CALLED_ALIKE(CuptiApi::register_buffers, cuptiActivityRegisterCallbacks);
CALLED_ALIKE(CuptiApi::enable, cuptiActivityEnable);
CALLED_ALIKE(CuptiApi::disable, cuptiActivityDisable);
CALLED_ALIKE(CuptiApi::flush, cuptiActivityFlushAll);
CALLED_ALIKE(CuptiApi::dropped_records, cuptiActivityGetNumDroppedRecords);
CALLED_ALIKE(CuptiApi::next_record, cuptiActivityGetNextRecord);
CALLED_ALIKE(abi::BufferRequest{}, *CUpti_BuffersCallbackRequestFunc{});
CALLED_ALIKE(abi::BufferReturn{}, *CUpti_BuffersCallbackCompleteFunc{});
CALLED_ALIKE(abi::Clock{}, *CUpti_TimestampCallbackFunc{});
CALLED_ALIKE(DriverApi::init, cuInit);
CALLED_ALIKE(DriverApi::version, cuDriverGetVersion);
CALLED_ALIKE(DriverApi::error_name, cuGetErrorName);
CALLED_ALIKE(DriverApi::device_count, cuDeviceGetCount);
CALLED_ALIKE(DriverApi::device_name, cuDeviceGetName);
CALLED_ALIKE(DriverApi::device_bus_id, cuDeviceGetPCIBusId);
CALLED_ALIKE(DriverApi::primary_state, cuDevicePrimaryCtxGetState);
CALLED_ALIKE(DriverApi::retain_primary, cuDevicePrimaryCtxRetain);
CALLED_ALIKE(DriverApi::release_primary, cuDevicePrimaryCtxRelease_v2);
CALLED_ALIKE(DriverApi::current_context, cuCtxGetCurrent);
CALLED_ALIKE(DriverApi::current_device, cuCtxGetDevice);
CALLED_ALIKE(DriverApi::push_context, cuCtxPushCurrent_v2);
CALLED_ALIKE(DriverApi::pop_context, cuCtxPopCurrent_v2);
CALLED_ALIKE(DriverApi::synchronize, cuCtxSynchronize);
CALLED_ALIKE(DriverApi::allocate, cuMemAlloc_v2);
CALLED_ALIKE(DriverApi::fill, cuMemsetD8_v2);
CALLED_ALIKE(DriverApi::free, cuMemFree_v2);
CALLED_ALIKE(DriverApi::error_text, cuGetErrorString);
CALLED_ALIKE(DriverApi::attribute, cuDeviceGetAttribute);
CALLED_ALIKE(DriverApi::memory_info, cuMemGetInfo_v2);
CALLED_ALIKE(DriverApi::fill_on_stream, cuMemsetD8Async);
CALLED_ALIKE(DriverApi::allocate_on_host, cuMemHostAlloc);
CALLED_ALIKE(DriverApi::device_address, cuMemHostGetDevicePointer_v2);
CALLED_ALIKE(DriverApi::free_on_host, cuMemFreeHost);
CALLED_ALIKE(DriverApi::create_stream, cuStreamCreate);
CALLED_ALIKE(DriverApi::destroy_stream, cuStreamDestroy_v2);
CALLED_ALIKE(DriverApi::stream_context, cuStreamGetCtx);
CALLED_ALIKE(DriverApi::synchronize_stream, cuStreamSynchronize);
CALLED_ALIKE(DriverApi::wait_for_event, cuStreamWaitEvent);
CALLED_ALIKE(DriverApi::load_module, cuModuleLoadData);
CALLED_ALIKE(DriverApi::unload_module, cuModuleUnload);
CALLED_ALIKE(DriverApi::module_function, cuModuleGetFunction);
CALLED_ALIKE(DriverApi::launch, cuLaunchKernel);
CALLED_ALIKE(DriverApi::wait_for_value, cuStreamWaitValue32_v2);
CALLED_ALIKE(DriverApi::create_event, cuEventCreate);
CALLED_ALIKE(DriverApi::destroy_event, cuEventDestroy_v2);
CALLED_ALIKE(DriverApi::record_event, cuEventRecord);
CALLED_ALIKE(DriverApi::query_event, cuEventQuery);
CALLED_ALIKE(DriverApi::synchronize_event, cuEventSynchronize);
CALLED_ALIKE(DriverApi::elapsed_ms, cuEventElapsedTime);
CALLED_ALIKE(DriverApi::record_context, cuCtxRecordEvent);
CALLED_ALIKE(CuptiApi::enable_callback, cuptiEnableCallback);
#if CUPTI_API_VERSION >= 130500
CALLED_ALIKE(CuptiApi::enabled_kinds, cuptiActivityGetEnabledKinds);
#endif

}  // namespace

TEST_CASE("NVIDIA's structs, walked by NVIDIA's library, decode to what was put in them") {
  const auto place = [](auto& r, std::uint32_t correlation) {
    r.deviceId = 1, r.streamId = 7, r.correlationId = correlation;
  };
  Buffer buffer;
  buffer.add<Kernel>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 1200, 1900,
                     [&](auto& r) { place(r, 1), r.name = "_Z5scalePfi"; });
  buffer.call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_ptsz_v7000,
              "cudaLaunchKernel_ptsz_v7000", 1000, 1);
  buffer.add<Overhead>(CUPTI_ACTIVITY_KIND_OVERHEAD, 1010, 1050, [](auto& r) {
    r.overheadKind = CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER;
    r.objectKind = CUPTI_ACTIVITY_OBJECT_THREAD, r.objectId.pt.threadId = thread;
  });
  buffer.add<Jit>(CUPTI_ACTIVITY_KIND_JIT, 1060, 1190, [](auto& r) {
    r.jitOperationType = CUPTI_ACTIVITY_JIT_OPERATION_CACHE_LOAD, r.correlationId = 1;
  });
  buffer.call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyAsync_v3020,
              "cudaMemcpyAsync_v3020", 2000, 2);
  buffer.add<Memcpy>(CUPTI_ACTIVITY_KIND_MEMCPY, 2200, 2300, [&](auto& r) {
    place(r, 99), r.runtimeCorrelationId = 2, r.bytes = 5'000'000'000;
    r.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    r.srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE, r.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  });
  buffer.call(CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_DRIVER_TRACE_CBID_cuMemcpyPeerAsync,
              "cuMemcpyPeerAsync", 3000, 3);
  buffer.add<PeerMemcpy>(CUPTI_ACTIVITY_KIND_MEMCPY2, 3200, 3300, [&](auto& r) {
    place(r, 3), r.bytes = 64, r.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP;
    r.srcKind = CUPTI_ACTIVITY_MEMORY_KIND_MANAGED,
    r.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC;
  });
  buffer.call(CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_DRIVER_TRACE_CBID_cuMemsetD8_v2, "cuMemsetD8_v2",
              4000, 4);
  buffer.add<Memset>(CUPTI_ACTIVITY_KIND_MEMSET, 4200, 4300, [&](auto& r) {
    place(r, 4), r.bytes = 32, r.memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
  });
  buffer.add<Synchronization>(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, 5010, 5090, [](auto& r) {
    r.type = CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE, r.correlationId = 5;
  });
  buffer.call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020,
              "cudaFree_v3020", 5000, 5);

  const Trace trace = buffer.walk();
  CHECK(trace.quality.empty());
  CHECK(lines_of(trace) ==
        std::vector<std::string>{
            "1000-1100 cudaLaunchKernel [launch] on 0/4242 #1 0B",
            "2000-2100 cudaMemcpyAsync [transfer] on 0/4242 #2 0B",
            "3000-3100 cuMemcpyPeerAsync [transfer] on 0/4242 #3 0B",
            "4000-4100 cuMemsetD8 [launch] on 0/4242 #4 0B",
            "5000-5100 cudaFree [wait] on 0/4242 #5 0B",
            "1200-1900 scale(float*, int) [device_ops] on 1/7 #1 0B",
            "2200-2300 Memcpy HtoD (Pageable -> Device) [transfer] on 1/7 #2 5000000000B",
            "3200-3300 Memcpy PtoP (Managed -> Device Static) [transfer] on 1/7 #3 64B",
            "4200-4300 Memset (Pinned) [device_ops] on 1/7 #4 32B",
            "1010-1050 Driver Compiler [compile] on 0/4242 #0 0B",
            "1060-1190 JIT Cache Load [compile] on 0/4242 #0 0B"});
}

#if WALKS_WITHOUT_DRIVER
TEST_CASE("an incomplete record ends the walk, keeps what came before, and is counted") {
  Buffer buffer;
  buffer.call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020,
              "cudaFree_v3020", 1000, 1);
  buffer.call(CUPTI_ACTIVITY_KIND_INVALID, 0, "", 2000, 2);
  const Trace trace = buffer.walk();
  CHECK(trace.events.size() == 1);
  CHECK(trace.quality == Quality{{"damaged_gpu_buffers", 1}});
}
#endif
