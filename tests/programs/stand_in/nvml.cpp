// libnvidia-ml.so.1. It shows the throttling of device.hpp.
#include "stepbench/tracers/cupti/nvml_abi.hpp"
#include "tests/programs/stand_in/device.hpp"

using namespace stepbench::stand_in;

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char*, void** device) {
  *device = &driver();
  return 0;
}

int nvmlDeviceGetClockInfo(void*, int clock, unsigned* mhz) {
  *mhz = clock != stepbench::cuda::nvml_abi::sm_clock ? 5000
         : throttled_at(stepbench::stand_in::clock()) ? 1200
                                                      : 2000;
  return 0;
}

int nvmlDeviceGetMaxClockInfo(void*, int, unsigned* mhz) {
  *mhz = 2000;
  return 0;
}

// Only under the name of older drivers, and with no temperature: a reader must cope with both.
int nvmlDeviceGetCurrentClocksThrottleReasons(void*, unsigned long long* reasons) {
  constexpr unsigned long long gpu_is_idle = 1;
  *reasons = (throttled_at(stepbench::stand_in::clock()) ? fault("throttled") : 0) | gpu_is_idle;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
