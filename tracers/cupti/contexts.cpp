#include "stepbench/tracers/cupti/contexts.hpp"

#include <algorithm>

#include "stepbench/support/blocking.hpp"
#include "stepbench/tracers/cupti/driver_api.hpp"

namespace stepbench::cuda {

void add_once(StreamId stream, StreamIds& streams) {
  if (std::ranges::count(streams, stream) == 0) streams.push_back(stream);
}

InContext::InContext(const DriverApi& api, void* context) : api_{api} {
  void* current = nullptr;
  api.current_context(&current);
  pushed_ = current != context && api.push_context(context) == driver_success;
}

InContext::~InContext() {
  if (void* popped = nullptr; pushed_) api_.pop_context(&popped);
}

Contexts::Contexts() { discover(); }

Contexts::~Contexts() {
  for (int ordinal = 0; ordinal < std::ssize(primaries_); ++ordinal) {
    if (primaries_[ordinal] != nullptr) api_->release_primary(ordinal);
  }
}

bool Contexts::note_device(int ordinal) {
  const auto place = std::ranges::lower_bound(devices_, ordinal);
  if (place != devices_.end() && *place == ordinal) return false;
  devices_.insert(place, ordinal);
  return true;
}

bool Contexts::discover() {
  if (!api_) {
    const std::uint64_t loads = library_loads();
    if (loads == loads_seen_) return false;
    loads_seen_ = loads;
    if (!loaded_library("libcuda.so")) return false;
    auto api = std::make_unique<DriverApi>();
    if (!api->library.error().empty()) return false;
    api_ = std::move(api);
  }
  if (primaries_.empty()) {
    int count = 0;
    if (api_->device_count(&count) != driver_success) return false;  // nobody has called cuInit
    primaries_.resize(count);
  }
  bool found = false;
  for (int ordinal = 0; ordinal < std::ssize(primaries_); ++ordinal) {
    void*& context = primaries_[ordinal];
    unsigned flags = 0;
    int active = 0;
    // Retaining a context that is not active would create it, and take the device's memory.
    if (context == nullptr && api_->primary_state(ordinal, &flags, &active) == driver_success &&
        active != 0 && api_->retain_primary(&context, ordinal) == driver_success) {
      note_device(ordinal);
      found = true;
    }
  }
  if (int ordinal = 0; devices_.empty() && api_->current_device(&ordinal) == driver_success) {
    found = note_device(ordinal);
  }
  return found;
}

std::vector<void*> Contexts::all() const {
  std::vector<void*> contexts;
  void* current = nullptr;
  if (api_->current_context(&current) == driver_success && current != nullptr)
    contexts.push_back(current);
  for (void* context : primaries_) {
    if (context != nullptr && context != current) contexts.push_back(context);
  }
  return contexts;
}

void* Contexts::context_of(int ordinal) const {
  if (ordinal >= 0 && ordinal < std::ssize(primaries_) && primaries_[ordinal] != nullptr)
    return primaries_[ordinal];
  const std::vector<void*> contexts = all();
  return contexts.empty() ? nullptr : contexts.front();
}

std::optional<StreamId> Contexts::find_stream(void* handle, int device) const {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver defines this handle as a number
  StreamId stream{.handle = handle == nullptr ? reinterpret_cast<void*>(legacy_stream) : handle};
  if (reinterpret_cast<std::uintptr_t>(handle) <= per_thread_stream) {
    stream.context = context_of(device);
  } else if (api_->stream_context(handle, &stream.context) != driver_success) {
    return std::nullopt;
  }
  return stream.context == nullptr ? std::nullopt : std::optional{stream};
}

void Contexts::synchronize(const StreamIds& streams) const {
  if (devices_.empty()) return;
  const auto check = [&](int status) {
    // cudaDeviceReset leaves a context with nothing to wait for.
    if (status != driver_context_destroyed) api_->check(status, "waiting for the GPU");
  };
  while_blocked([&] {
    for (const auto& [context, handle] : streams) {
      const InContext current{*api_, context};
      check(api_->synchronize_stream(handle));
    }
    if (!streams.empty()) return;
    for (void* context : all()) {
      const InContext current{*api_, context};
      check(api_->synchronize());
    }
  });
}

std::optional<DeviceMemory> Contexts::memory_of(int ordinal) const {
  const InContext current{*api_, context_of(ordinal)};
  std::size_t free = 0;
  std::size_t total = 0;
  if (api_->memory_info(&free, &total) != driver_success) return std::nullopt;
  return DeviceMemory{static_cast<std::int64_t>(total - free), static_cast<std::int64_t>(total)};
}

}  // namespace stepbench::cuda
