#pragma once

#include <functional>
#include <map>
#include <memory>

#include "stepbench/tracers/cupti/contexts.hpp"

// The events and streams that the harness makes for itself. All throw Error where the driver fails.
namespace stepbench::cuda {

/// Owns a handle of the driver's.
using Owned = std::unique_ptr<void, std::function<void(void*)>>;

Owned new_event(const DriverApi& api, void* context, unsigned flags);

/// It does not wait for the legacy default stream, nor that for it.
Owned new_stream(const DriverApi& api, void* context);

void record(const DriverApi& api, const Owned& event, StreamId stream);

/// Blocks until the device has reached the event.
void wait_for(const DriverApi& api, const Owned& event);

/// Both events must have been reached.
double elapsed_ns(const DriverApi& api, const Owned& start, const Owned& end);

/// Orders one stream after others on the device, without blocking the host.
class StreamOrder {
 public:
  explicit StreamOrder(const DriverApi& api) : api_{api} {}

  /// Later work on `follower` waits for the work that is queued on `leader` now. A leader with a
  /// null handle stands for all streams of its context.
  void add(StreamId leader, StreamId follower);

 private:
  const DriverApi& api_;
  std::map<void*, Owned> events_;  // by context
};

}  // namespace stepbench::cuda
