#pragma once

#include <sys/resource.h>

#include <cstdint>

#include "stepbench/support/descriptor.hpp"

namespace stepbench::collect {

/// Room for many descriptors, without taking those that the program needs. While it exists, the
/// limit on open files is at its highest. Descriptors above the usual limit stay valid afterwards.
class DescriptorRoom {
 public:
  DescriptorRoom();
  DescriptorRoom(const DescriptorRoom&) = delete;
  DescriptorRoom& operator=(const DescriptorRoom&) = delete;
  ~DescriptorRoom();

  /// All that lie above the usual limit, and half of those that are free below it.
  std::int64_t size() const { return size_; }

  /// Moves it above the usual limit, if there is room there.
  Descriptor keep(Descriptor descriptor) const;

 private:
  rlimit usual_{};
  std::int64_t size_ = 0;
};

}  // namespace stepbench::collect
