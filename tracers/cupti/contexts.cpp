#include "stepbench/tracers/cupti/contexts.hpp"

#include <algorithm>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/cupti/driver_api.hpp"

namespace stepbench::cuda {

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

void Contexts::synchronize() const {
  if (devices_.empty()) return;
  const auto check = [&](int status) {
    // cudaDeviceReset leaves a context with nothing to wait for.
    if (status == driver_success || status == driver_context_destroyed) return;
    throw Error("waiting for the GPU failed: " + api_->describe(status));
  };
  void* current = nullptr;
  api_->current_context(&current);
  if (current != nullptr) check(api_->synchronize());
  for (void* context : primaries_) {
    if (context == nullptr || context == current) continue;
    int status = api_->push_context(context);
    if (status == driver_success) {
      status = api_->synchronize();
      api_->pop_context(&context);
    }
    check(status);
  }
}

}  // namespace stepbench::cuda
