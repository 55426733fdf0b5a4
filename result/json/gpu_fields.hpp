#pragma once

#include "stepbench/result/gpu_report.hpp"
#include "stepbench/result/json/field.hpp"

// The members of result.json's "gpu"; see result_fields.hpp.
namespace stepbench::json {

void fields(Is<GpuDevice> auto& x, auto&& field) {
  STEPBENCH_FIELD(ordinal);
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(lowest_sm_mhz);
  STEPBENCH_FIELD(highest_sm_mhz);
  STEPBENCH_FIELD(rated_sm_mhz);
  STEPBENCH_FIELD(memory_mhz);
  STEPBENCH_FIELD(highest_temperature_c);
  STEPBENCH_FIELD(readings);
  STEPBENCH_FIELD(throttled_readings);
  STEPBENCH_FIELD(throttled_by);
}

void fields(Is<LaunchingSpan> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(count);
  STEPBENCH_FIELD(device_ns);
}

void fields(Is<GpuReport> auto& x, auto&& field) {
  STEPBENCH_FIELD(driver_cuda);
  STEPBENCH_FIELD(devices);
  STEPBENCH_FIELD(waited);
  STEPBENCH_FIELD(traced_by);
  STEPBENCH_FIELD(not_traced);
  STEPBENCH_FIELD(fix);
  STEPBENCH_FIELD(spans);
}

}  // namespace stepbench::json
