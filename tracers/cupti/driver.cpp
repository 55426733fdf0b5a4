#include "stepbench/tracers/cupti/driver.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "stepbench/tracers/cupti/driver_api.hpp"

namespace stepbench::cuda {
namespace {

Obstacle explain(const DriverApi& api, int status) {
  const std::string code = api.describe(status);
  switch (status) {
    case driver_is_stub:
      return {fmt::format("{} is the toolkit's stub, not a driver", api.library.path().string()),
              "Take its folder off LD_LIBRARY_PATH; it is only for linking."};
    case driver_no_device:
      if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
        return {fmt::format("CUDA_VISIBLE_DEVICES is '{}', which leaves no GPU", visible),
                "Unset it, or name a GPU that nvidia-smi -L lists.", Obstacle::Kind::no_gpu};
      }
      return {"the NVIDIA driver finds no GPU: " + code,
              "Check that nvidia-smi lists one. Start a container with --gpus all.",
              Obstacle::Kind::no_gpu};
    case driver_kernel_mismatch:
    case driver_compat_unsupported:
      return {
          "the driver's library does not match its kernel module: " + code,
          "Reboot after a driver upgrade, and take any cuda/compat folder off the library path."};
    case driver_system_not_ready:
      return {"the GPUs are not ready: " + code, "Start the nvidia-fabricmanager service."};
    default:
      return {"the NVIDIA driver did not start: " + code,
              "Check that nvidia-smi works, and that this user may open /dev/nvidia*."};
  }
}

}  // namespace

DriverApi::DriverApi() {
  library.bind(init, "cuInit");
  library.bind(version, "cuDriverGetVersion");
  library.bind(error_name, "cuGetErrorName");
  library.bind(device_count, "cuDeviceGetCount");
  library.bind(device_name, "cuDeviceGetName");
  library.bind(device_bus_id, "cuDeviceGetPCIBusId");
  library.bind(primary_state, "cuDevicePrimaryCtxGetState");
  library.bind(retain_primary, "cuDevicePrimaryCtxRetain");
  library.bind(release_primary, "cuDevicePrimaryCtxRelease_v2");
  library.bind(current_context, "cuCtxGetCurrent");
  library.bind(current_device, "cuCtxGetDevice");
  library.bind(push_context, "cuCtxPushCurrent_v2");
  library.bind(pop_context, "cuCtxPopCurrent_v2");
  library.bind(synchronize, "cuCtxSynchronize");
  library.bind(allocate, "cuMemAlloc_v2");
  library.bind(fill, "cuMemsetD8_v2");
  library.bind(free, "cuMemFree_v2");
  library.bind(error_text, "cuGetErrorString");
  library.bind(attribute, "cuDeviceGetAttribute");
  library.bind(memory_info, "cuMemGetInfo_v2");
  library.bind(fill_on_stream, "cuMemsetD8Async");
  library.bind(allocate_on_host, "cuMemHostAlloc");
  library.bind(device_address, "cuMemHostGetDevicePointer_v2");
  library.bind(free_on_host, "cuMemFreeHost");
  library.bind(create_stream, "cuStreamCreate");
  library.bind(destroy_stream, "cuStreamDestroy_v2");
  library.bind(stream_context, "cuStreamGetCtx");
  library.bind(synchronize_stream, "cuStreamSynchronize");
  library.bind(wait_for_event, "cuStreamWaitEvent");
  library.bind(create_event, "cuEventCreate");
  library.bind(destroy_event, "cuEventDestroy_v2");
  library.bind(record_event, "cuEventRecord");
  library.bind(query_event, "cuEventQuery");
  library.bind(synchronize_event, "cuEventSynchronize");
  library.bind(elapsed_ms, "cuEventElapsedTime");
  library.bind_optional(load_module, "cuModuleLoadData");
  library.bind_optional(unload_module, "cuModuleUnload");
  library.bind_optional(module_function, "cuModuleGetFunction");
  library.bind_optional(launch, "cuLaunchKernel");
  library.bind_optional(wait_for_value, "cuStreamWaitValue32_v2");
  library.bind_optional(record_context, "cuCtxRecordEvent");
  // A compatibility package can export more than the driver beneath it does.
  constexpr int first_with_context_events = 12050;
  if (int runs = 0; library.error().empty() && version(&runs) == driver_success &&
                    runs < first_with_context_events) {
    record_context = nullptr;
  }
}

std::string DriverApi::describe(int status) const {
  const char* name = nullptr;
  if (error_name(status, &name) != driver_success || name == nullptr) name = "CUDA error";
  return fmt::format("{} ({})", name, status);
}

void DriverApi::check(int status, const char* doing) const {
  if (status == driver_success) return;
  const char* text = nullptr;
  if (error_text(status, &text) != driver_success || text == nullptr) text = "no description";
  throw Error(fmt::format("{} failed: {}, {}", doing, describe(status), text));
}

int loaded_driver_version() {
  const DriverApi api;
  int version = 0;
  if (api.library.error().empty()) api.version(&version);
  return version;
}

Driver probe_driver() {
  const DriverApi api;
  Driver driver{.library = api.library.path()};
  if (driver.library.empty()) {
    driver.obstacle = {fmt::format("there is no NVIDIA driver ({})", api.library.error()),
                       "On a machine with an NVIDIA GPU, install its driver; start a container "
                       "with --gpus all."};
    return driver;
  }
  if (!api.library.error().empty()) {
    driver.obstacle = {api.library.error(), "Install a driver for CUDA 12 or later."};
    return driver;
  }
  api.version(&driver.version);
  int count = 0;
  int status = api.init(0);
  if (status == driver_success) status = api.device_count(&count);
  if (status == driver_success && count == 0) status = driver_no_device;
  if (status != driver_success) {
    driver.obstacle = explain(api, status);
    return driver;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    std::array<char, 256> name{};
    std::array<char, 32> bus_id{};
    api.device_name(name.data(), name.size() - 1, ordinal);
    api.device_bus_id(bus_id.data(), bus_id.size() - 1, ordinal);
    driver.devices.push_back({ordinal, name.data(), bus_id.data()});
  }
  return driver;
}

std::string format_cuda_version(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

void exercise_device() {
  constexpr std::size_t bytes = 1 << 20;
  const DriverApi api;
  if (!api.library.error().empty()) throw Error(api.library.error());
  void* context = nullptr;
  int status = api.retain_primary(&context, 0);
  if (status != driver_success) throw Error("GPU 0 gives no context: " + api.describe(status));
  api.push_context(context);
  std::uint64_t memory = 0;
  status = api.allocate(&memory, bytes);
  if (status == driver_success) status = api.fill(memory, 0, bytes);
  if (status == driver_success) status = api.synchronize();
  if (memory != 0) api.free(memory);
  api.pop_context(&context);
  api.release_primary(0);
  if (status != driver_success) throw Error("GPU 0 cannot fill memory: " + api.describe(status));
}

}  // namespace stepbench::cuda
