#pragma once

#include <concepts>
#include <type_traits>

#include "stepbench/harness/gpu/gpu_report.hpp"

// The members of result.json's "gpu"; see result_fields.hpp.
namespace stepbench::json {

template <class T>
  requires std::same_as<std::remove_const_t<T>, GpuDevice>
void fields(T& x, auto&& field) {
  field("ordinal", x.ordinal);
  field("name", x.name);
  field("lowest_sm_mhz", x.lowest_sm_mhz);
  field("highest_sm_mhz", x.highest_sm_mhz);
  field("rated_sm_mhz", x.rated_sm_mhz);
  field("memory_mhz", x.memory_mhz);
  field("highest_temperature_c", x.highest_temperature_c);
  field("readings", x.readings);
  field("throttled_readings", x.throttled_readings);
  field("throttled_by", x.throttled_by);
}

template <class T>
  requires std::same_as<std::remove_const_t<T>, LaunchingSpan>
void fields(T& x, auto&& field) {
  field("name", x.name);
  field("count", x.count);
  field("device_ns", x.device_ns);
}

template <class T>
  requires std::same_as<std::remove_const_t<T>, GpuReport>
void fields(T& x, auto&& field) {
  field("driver_cuda", x.driver_cuda);
  field("devices", x.devices);
  field("waited", x.waited);
  field("traced_by", x.traced_by);
  field("not_traced", x.not_traced);
  field("fix", x.fix);
  field("spans", x.spans);
}

}  // namespace stepbench::json
