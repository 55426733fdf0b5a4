#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace stepbench::cuda {

struct DriverApi;

/// The CUDA contexts that other code in this process has made: each device's primary context, which
/// the runtime and the frameworks use, and whichever is current on the calling thread. It neither
/// loads nor initialises the driver, so a process that does not use CUDA stays that way.
class Contexts {
 public:
  Contexts();
  Contexts(const Contexts&) = delete;
  Contexts& operator=(const Contexts&) = delete;
  ~Contexts();

  /// Looks again, and returns whether a device has come into use. Without a driver in the process
  /// this costs a few nanoseconds.
  bool discover();

  /// The ordinals of the devices in use.
  const std::vector<int>& devices() const { return devices_; }

  /// Blocks until every stream of every context is idle. Throws Error for a fault on the device.
  void synchronize() const;

 private:
  bool note_device(int ordinal);

  std::uint64_t loads_seen_ = 0;
  std::unique_ptr<DriverApi> api_;
  std::vector<void*> primaries_;  // by ordinal; null until that device is in use
  std::vector<int> devices_;
};

}  // namespace stepbench::cuda
