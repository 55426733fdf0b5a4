#include "stepbench/tracers/cupti/stream_objects.hpp"

#include "stepbench/support/blocking.hpp"
#include "stepbench/tracers/cupti/driver_api.hpp"

namespace stepbench::cuda {

Owned new_event(const DriverApi& api, void* context, unsigned flags) {
  const InContext current{api, context};
  void* event = nullptr;
  api.check(api.create_event(&event, flags), "making a CUDA event");
  return {event, api.destroy_event};
}

Owned new_stream(const DriverApi& api, void* context) {
  const InContext current{api, context};
  void* stream = nullptr;
  api.check(api.create_stream(&stream, non_blocking_stream), "making a CUDA stream");
  return {stream, api.destroy_stream};
}

void record(const DriverApi& api, const Owned& event, StreamId stream) {
  const InContext current{api, stream.context};
  api.check(api.record_event(event.get(), stream.handle), "marking a step on the GPU");
}

void wait_for(const DriverApi& api, const Owned& event) {
  while_blocked([&] { api.check(api.synchronize_event(event.get()), "waiting for the GPU"); });
}

double elapsed_ns(const DriverApi& api, const Owned& start, const Owned& end) {
  float ms = 0;
  api.check(api.elapsed_ms(&ms, start.get(), end.get()), "reading the GPU's time");
  return static_cast<double>(ms) * 1e6;
}

// A wait refers to the event as it was recorded at that moment, so one event serves every call.
void StreamOrder::add(StreamId leader, StreamId follower) {
  Owned& event = events_[leader.context];
  if (!event) event = new_event(api_, leader.context, untimed_event);
  if (leader.handle != nullptr) {
    record(api_, event, leader);
  } else {
    api_.check(api_.record_context(leader.context, event.get()), "marking a step on the GPU");
  }
  const InContext current{api_, follower.context};
  api_.check(api_.wait_for_event(follower.handle, event.get(), 0), "ordering CUDA streams");
}

}  // namespace stepbench::cuda
