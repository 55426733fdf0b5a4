#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace stepbench::cuda {

struct DriverApi;

/// A stream, with the context that tells the default streams of two devices apart.
struct StreamId {
  void* context = nullptr;
  void* handle = nullptr;

  bool operator==(const StreamId&) const = default;
};
using StreamIds = std::vector<StreamId>;

/// Adds it unless it is there already.
void add_once(StreamId stream, StreamIds& streams);

/// Makes a context current on this thread, for its own scope.
class InContext {
 public:
  InContext(const DriverApi& api, void* context);
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext();

 private:
  const DriverApi& api_;
  bool pushed_ = false;
};

struct DeviceMemory {
  std::int64_t used_bytes = 0;  ///< by all processes
  std::int64_t total_bytes = 0;
};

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

  /// The members below need a device in use.
  const DriverApi& api() const { return *api_; }

  /// The current context comes first.
  std::vector<void*> all() const;

  /// `device` says whose default stream is meant; -1 is the current device. Empty for a handle that
  /// the driver does not know.
  std::optional<StreamId> find_stream(void* handle, int device) const;

  /// Blocks until those streams are idle or, with none, every stream of every context. Throws Error
  /// for a fault on the device.
  void synchronize(const StreamIds& streams = {}) const;

  std::optional<DeviceMemory> memory_of(int ordinal) const;

 private:
  bool note_device(int ordinal);
  void* context_of(int ordinal) const;

  std::uint64_t loads_seen_ = 0;
  std::unique_ptr<DriverApi> api_;
  std::vector<void*> primaries_;  // by ordinal; null until that device is in use
  std::vector<int> devices_;
};

}  // namespace stepbench::cuda
