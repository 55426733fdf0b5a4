#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <vector>

namespace stepbench::math {

/// Starts every buffer on a cache line. The same code on buffers that happen to be aligned
/// differently can differ in speed by half.
template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{64};

  T* allocate(std::size_t count) {
    return static_cast<T*>(operator new(count * sizeof(T), alignment));
  }
  void deallocate(T* memory, std::size_t /*count*/) { operator delete(memory, alignment); }
  bool operator==(const CacheLineAllocator&) const = default;
};

using Floats = std::vector<float, CacheLineAllocator<float>>;

/// Fills `values` from [-limit, limit), the same on every platform.
void fill_uniform(std::span<float> values, float limit, std::uint64_t seed);

}  // namespace stepbench::math
