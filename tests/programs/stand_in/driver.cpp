// libcuda.so.1. Faults: driver=VERSION, init_error=STATUS, sync_error=STATUS, and
// events_off_percent=N. Before 12050, it has no event for a whole context.
#include <dlfcn.h>

#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "stepbench/tracers/cupti/driver_api.hpp"
#include "tests/programs/stand_in/device.hpp"

using namespace stepbench::stand_in;

namespace {

constexpr int invalid_context = 201;

void* context_of(int device) { return &driver().active[device]; }

int device_in(void* context) {
  return static_cast<int>(static_cast<std::atomic<bool>*>(context) - driver().active);
}

int after_wait() {
  return fault("sync_error") != 0 ? static_cast<int>(fault("sync_error")) : device_error();
}

struct DriverEvent {
  int device;
  bool timed;
  Event recorded{};
};

DriverEvent& event_at(void* handle) { return *static_cast<DriverEvent*>(handle); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

int cuInit(unsigned) {
  static thread_local bool starting = false;
  if (std::exchange(starting, true)) {
    complain("cuInit was called while the driver was starting");
    return 0;
  }
  driver().initialised = fault("init_error") == 0;
  if (const char* path = std::getenv("CUDA_INJECTION64_PATH")) {
    if (void* start = dlsym(dlopen(path, RTLD_NOW), "InitializeInjection")) {
      reinterpret_cast<int (*)()>(start)();
    }
  }
  starting = false;
  return static_cast<int>(fault("init_error"));
}

int cuDriverGetVersion(int* version) {
  *version = fault("driver") != 0 ? static_cast<int>(fault("driver")) : 13000;
  return 0;
}

int cuGetErrorName(int, const char** name) {
  *name = "CUDA_ERROR_PLANTED";
  return 0;
}

int cuDeviceGetCount(int* count) {
  if (!driver().initialised) return stepbench::cuda::driver_not_initialized;
  *count = DriverState::devices;
  return 0;
}

int cuDeviceGetName(char* name, int size, int) {
  std::snprintf(name, size, "Stand-in GPU (simulated)");
  return 0;
}

int cuDeviceGetPCIBusId(char* id, int size, int device) {
  std::snprintf(id, size, "0000:0%d:00.0", device);
  return 0;
}

int cuDevicePrimaryCtxGetState(int device, unsigned*, int* active) {
  *active = driver().active[device] || driver().references[device] > 0 ? 1 : 0;
  return 0;
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  ++driver().references[device];
  *context = context_of(device);
  return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  if (--driver().references[device] < 0) complain("a context was released too often");
  return 0;
}

int cuCtxGetCurrent(void** context) {
  *context = context_stack().empty() ? nullptr : context_of(context_stack().back());
  return 0;
}

int cuCtxGetDevice(int* device) {
  if (context_stack().empty()) return invalid_context;
  *device = context_stack().back();
  return 0;
}

int cuCtxPushCurrent_v2(void* context) {
  context_stack().push_back(device_in(context));
  return 0;
}

int cuCtxPopCurrent_v2(void** context) {
  cuCtxGetCurrent(context);
  context_stack().pop_back();
  return 0;
}

int cuCtxSynchronize() {
  if (context_stack().empty()) return invalid_context;
  const Call call{"cuCtxSynchronize"};
  drain_device(context_stack().back());
  return after_wait();
}

int cuMemAlloc_v2(std::uint64_t* address, std::size_t) {
  *address = 1 << 20;
  return 0;
}

int cuMemsetD8Async(std::uint64_t, unsigned char, std::size_t bytes, void* stream) {
  enqueue(
      Call{"cuMemsetD8Async"},
      {.record = {.kind = abi::Kind::memset, .stream = stream_of(stream), .to = 3, .bytes = bytes},
       .duration_ns = static_cast<stepbench::Ns>(bytes / 100)});
  return 0;
}

int cuMemsetD8_v2(std::uint64_t address, unsigned char value, std::size_t bytes) {
  return cuMemsetD8Async(address, value, bytes, nullptr);
}

int cuMemFree_v2(std::uint64_t) { return 0; }

int cuGetErrorString(int status, const char** text) {
  *text = status == 700 ? "an illegal memory access was encountered" : "a planted error";
  return 0;
}

int cuDeviceGetAttribute(int* value, int which, int) {
  if (which != stepbench::cuda::l2_bytes_attribute) complain("an unknown attribute");
  *value = l2_bytes;
  return 0;
}

int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  if (context_stack().empty()) return invalid_context;
  *total = std::size_t{8} << 30;
  *free = *total - driver().used_bytes;
  return 0;
}

int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) {
  *memory = std::malloc(bytes);
  return 0;
}

int cuMemHostGetDevicePointer_v2(std::uint64_t* address, void* memory, unsigned) {
  *address = std::bit_cast<std::uint64_t>(memory);
  return 0;
}

int cuMemFreeHost(void* memory) {
  std::free(memory);
  return 0;
}

int cuStreamCreate(void** stream, unsigned) {
  if (context_stack().empty()) return invalid_context;
  *stream = handle_of(new_stream(context_stack().back()));
  return 0;
}

int cuStreamDestroy_v2(void*) { return 0; }

int cuStreamGetCtx(void* stream, void** context) {
  *context = context_of(static_cast<int>(device_of(stream_of(stream))));
  return 0;
}

int cuStreamSynchronize(void* stream) {
  const Call call{"cuStreamSynchronize"};
  drain_stream(stream_of(stream));
  return after_wait();
}

int cuStreamWaitEvent(void* stream, void* event, unsigned) {
  enqueue(Call{"cuStreamWaitEvent"},
          {.record = {.stream = stream_of(stream)}, .after = event_at(event).recorded});
  return 0;
}

int cuStreamWaitValue32_v2(void* stream, std::uint64_t address, std::uint32_t value, unsigned) {
  const auto reached = [=] {
    return std::atomic_ref{*std::bit_cast<std::uint32_t*>(address)}.load() >= value;
  };
  enqueue(Call{"cuStreamWaitValue32"}, {.record = {.stream = stream_of(stream)}, .ready = reached});
  return 0;
}

int cuEventCreate(void** event, unsigned flags) {
  if (context_stack().empty()) return invalid_context;
  *event = new DriverEvent{context_stack().back(), flags == stepbench::cuda::timed_event};
  return 0;
}

int cuEventDestroy_v2(void* event) {
  delete &event_at(event);
  return 0;
}

int cuEventRecord(void* handle, void* stream) {
  const Call call{"cuEventRecord"};
  DriverEvent& event = event_at(handle);
  if (std::cmp_not_equal(device_of(stream_of(stream)), event.device))
    complain("an event was recorded in another context");
  event.recorded = record_event(stream_of(stream), event.timed);
  return device_error();
}

int cuCtxRecordEvent(void* context, void* handle) {
  const Call call{"cuCtxRecordEvent"};
  DriverEvent& event = event_at(handle);
  if (device_in(context) != event.device) complain("an event was recorded in another context");
  event.recorded = record_device(event.device);
  return device_error();
}

int cuEventQuery(void* event) {
  const Call call{"cuEventQuery"};
  if (device_error() != 0) return device_error();
  return time_of(event_at(event).recorded) ? 0 : stepbench::cuda::driver_not_ready;
}

int cuEventSynchronize(void* event) {
  const Call call{"cuEventSynchronize"};
  wait_for(event_at(event).recorded);
  return after_wait();
}

int cuEventElapsedTime(float* ms, void* start, void* end) {
  if (!event_at(start).timed || !event_at(end).timed) complain("an event without a time was read");
  const auto from_ns = time_of(event_at(start).recorded);
  const auto to_ns = time_of(event_at(end).recorded);
  if (!from_ns || !to_ns) return stepbench::cuda::driver_not_ready;
  const auto percent = static_cast<double>(100 + fault("events_off_percent"));
  *ms = static_cast<float>(static_cast<double>(*to_ns - *from_ns) * percent / 1e8);
  return device_error();
}
}
// NOLINTEND(readability-identifier-naming)
