#include "stepbench/tracers/collect/reused_holes.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "stepbench/support/large_blocks.hpp"

namespace stepbench {
namespace {

int (*real_memalign)(void**, std::size_t, std::size_t) = nullptr;

int memalign_in_hole(void** block, std::size_t alignment, std::size_t size) {
  constexpr std::size_t smallest = 4 << 10;
  constexpr std::size_t largest_in_heap = 32 << 20;
  if (size >= smallest && size < largest_in_heap && alignment >= sizeof(void*) &&
      std::has_single_bit(alignment)) {
    void* hole = std::malloc(size);
    if (hole != nullptr && reinterpret_cast<std::uintptr_t>(hole) % alignment == 0) {
      *block = hole;
      return 0;
    }
    std::free(hole);
  }
  return real_memalign(block, alignment, size);
}

}  // namespace

ReusedHoles::ReusedHoles() {
  static const std::array redirections{
      collect::Redirection{"posix_memalign", reinterpret_cast<void*>(memalign_in_hole)}};
  real_memalign =
      reinterpret_cast<decltype(real_memalign)>(collect::definition_of("posix_memalign"));
  if (real_memalign != nullptr && new_uses_malloc()) patch_.emplace(redirections);
}

}  // namespace stepbench
