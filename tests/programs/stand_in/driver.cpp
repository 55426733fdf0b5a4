// libcuda.so.1. Faults: driver=VERSION, init_error=STATUS, sync_error=STATUS.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "stepbench/tracers/cupti/driver_api.hpp"
#include "tests/programs/stand_in/device.hpp"

using namespace stepbench::stand_in;

namespace {

constexpr int invalid_context = 201;

void* context_of(int device) { return &driver().active[device]; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

int cuInit(unsigned) {
  driver().initialised = fault("init_error") == 0;
  if (const char* path = std::getenv("CUDA_INJECTION64_PATH")) {
    if (void* start = dlsym(dlopen(path, RTLD_NOW), "InitializeInjection")) {
      reinterpret_cast<int (*)()>(start)();
    }
  }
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
  context_stack().push_back(static_cast<int>(static_cast<bool*>(context) - driver().active));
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
  return static_cast<int>(fault("sync_error"));
}

int cuMemAlloc_v2(std::uint64_t* address, std::size_t) {
  *address = 1 << 20;
  return 0;
}

int cuMemsetD8_v2(std::uint64_t, unsigned char, std::size_t bytes) {
  enqueue(Call{"cuMemsetD8"}, {{.kind = abi::Kind::memset, .to = 3, .bytes = bytes}, [] {}});
  return 0;
}

int cuMemFree_v2(std::uint64_t) { return 0; }
}
// NOLINTEND(readability-identifier-naming)
