#include "stepbench/tracers/formats/kineto_records.hpp"

#include <algorithm>

#include "stepbench/trace/conventions.hpp"
#include "stepbench/tracers/formats/chrome_dialect.hpp"
#include "stepbench/tracers/formats/raw_event.hpp"

namespace stepbench::formats {

// Kineto writes -1 for a stream or an event record that it does not know.
std::optional<DeviceWait> device_wait(const ChromeEvent& event) {
  const auto number = [&](std::string_view name) {
    return scaled_integer(argument(event, name).raw).value_or(-1);
  };
  const auto call = scaled_integer(event.correlation.raw);
  const std::int64_t device = number("device");
  if (!call || device < 0 || device > 1 << 30) return std::nullopt;
  DeviceWait wait{.device = static_cast<std::int32_t>(device), .call = correlation_of(*call)};
  const std::string_view type = event.name.raw;
  if (type == "Context Sync") {
    wait.kind = LinkKind::device_sync;
  } else if (type == "Stream Sync") {
    wait.awaited_stream = number("stream");
  } else if (type == "Event Sync" || type == "Stream Wait Event") {
    const std::int64_t record = number("wait_on_cuda_event_record_corr_id");
    if (record < 0) return std::nullopt;
    wait.record = correlation_of(record);
    wait.awaited_stream = number("wait_on_stream");
    if (type == "Stream Wait Event") {
      wait.kind = LinkKind::stream_wait;
      wait.waiting_stream = number("stream");
    }
  } else {
    return std::nullopt;
  }
  if (wait.awaited_stream < 0 || wait.waiting_stream < 0) return std::nullopt;
  return wait;
}

// Older traces give only each change. Of several GPUs, the first to be seen is followed.
void AllocationCounters::add(const ChromeEvent& event) {
  std::optional<std::int64_t> total, change, type, device;
  JsonCursor cursor{event.args};
  const auto time = nanoseconds(event.ts);
  if (!time || event.args.empty()) return;
  cursor.object([&](std::string_view key) {
    JsonText text;
    const bool sound = cursor.value(text);
    auto* number = key == "Total Allocated" ? &total
                   : key == "Bytes"         ? &change
                   : key == "Device Type"   ? &type
                   : key == "Device Id"     ? &device
                                            : nullptr;
    if (number != nullptr) *number = scaled_integer(text.raw);
    return sound;
  });
  const bool on_device = type.value_or(0) != 0;
  if (on_device && !followed_device_) followed_device_ = device;
  if (on_device && device != followed_device_) return;
  double& level = on_device ? device_bytes_ : host_bytes_;
  level = total ? static_cast<double>(*total) : level + static_cast<double>(change.value_or(0));
  const NameId name = trace_.names.intern(!on_device ? conventions::new_host_tensor_bytes
                                          : total    ? conventions::device_tensor_bytes
                                                     : conventions::new_device_tensor_bytes);
  trace_.counters.push_back({*time, name, level});
}

void AllocationCounters::finish(Ns base_ns) {
  for (CounterSample& sample : trace_.counters) sample.time_ns += base_ns;
  std::erase_if(trace_.counters,
                [](const CounterSample& sample) { return std::abs(sample.time_ns) > max_time_ns; });
  std::ranges::stable_sort(trace_.counters, {}, &CounterSample::time_ns);
}

}  // namespace stepbench::formats
