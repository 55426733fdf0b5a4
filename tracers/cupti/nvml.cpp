#include "stepbench/tracers/cupti/nvml.hpp"

#include "stepbench/tracers/cupti/nvml_abi.hpp"
#include "stepbench/tracers/cupti/shared_library.hpp"

namespace stepbench::cuda {

struct Nvml::Api {
  using Gauge = int (*)(void* device, int which, unsigned* value);

  int (*init)();
  int (*shut_down)();
  int (*find_device)(const char* bus_id, void** device);
  Gauge clock;
  Gauge max_clock;
  // These two are deprecated in CUDA 13, and null where they are gone.
  Gauge temperature;
  int (*throttle_reasons)(void* device, unsigned long long* reasons);
};

Nvml::Nvml() : api_{std::make_unique<Api>()} {
  SharedLibrary library{"libnvidia-ml.so.1"};
  library.bind(api_->init, "nvmlInit_v2");
  library.bind(api_->shut_down, "nvmlShutdown");
  library.bind(api_->find_device, "nvmlDeviceGetHandleByPciBusId_v2");
  library.bind(api_->clock, "nvmlDeviceGetClockInfo");
  library.bind(api_->max_clock, "nvmlDeviceGetMaxClockInfo");
  error_ = library.error();
  if (!error_.empty()) return;
  library.bind(api_->temperature, "nvmlDeviceGetTemperature");
  library.bind(api_->throttle_reasons, "nvmlDeviceGetCurrentClocksEventReasons");
  if (api_->throttle_reasons == nullptr) {
    library.bind(api_->throttle_reasons, "nvmlDeviceGetCurrentClocksThrottleReasons");
  }
  if (const int status = api_->init(); status != 0)
    error_ = "nvmlInit gave error " + std::to_string(status);
}

Nvml::~Nvml() {
  if (error_.empty()) api_->shut_down();
}

ClockReading Nvml::read(const std::string& bus_id) const {
  void* device = nullptr;
  if (!error_.empty() || api_->find_device(bus_id.c_str(), &device) != 0) return {};
  const auto gauge = [&](Api::Gauge function, int which) -> std::optional<std::int64_t> {
    unsigned value = 0;
    if (function == nullptr || function(device, which, &value) != 0) return std::nullopt;
    return value;
  };
  using namespace nvml_abi;
  ClockReading reading{gauge(api_->clock, sm_clock), gauge(api_->max_clock, sm_clock),
                       gauge(api_->clock, memory_clock), gauge(api_->temperature, die_sensor)};
  unsigned long long reasons = 0;
  if (api_->throttle_reasons == nullptr || api_->throttle_reasons(device, &reasons) != 0)
    return reading;
  reading.throttled_by.emplace();
  for (const auto& [bits, name] : {std::pair{power_cap, "power cap"},
                                   {heat, "heat"},
                                   {hardware_slowdown, "hardware slowdown"},
                                   {power_brake, "power brake"}}) {
    if ((reasons & bits) != 0) reading.throttled_by->emplace_back(name);
  }
  return reading;
}

}  // namespace stepbench::cuda
