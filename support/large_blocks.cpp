#include "stepbench/support/large_blocks.hpp"

#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace stepbench {
namespace {

std::atomic<bool> keeps_memory = false;

}  // namespace

void keep_freed_memory() noexcept {
  keeps_memory = true;
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
}

bool guards_heap() noexcept {
  return !keeps_memory.load(std::memory_order_relaxed) && new_uses_malloc();
}

void* mapped_block(std::size_t size) noexcept {
  constexpr std::size_t always_mapped = std::size_t{32}
                                        << 20;  // the highest that the threshold gets
  void* block = std::malloc(std::max(size, always_mapped));
  return block == nullptr || size >= always_mapped ? block : std::realloc(block, size);
}

void* shrunk_if_mapped(void* block) noexcept {
  const std::size_t size = malloc_usable_size(block);
  // A mapped block ends where a page does. One within glibc's heap never does.
  if (size < least_mapped_bytes - 4096 ||
      (reinterpret_cast<std::uintptr_t>(block) + size) % 4096 != 0)
    return block;
  void* small = std::realloc(block, 1);
  return small == nullptr ? block : small;
}

bool new_uses_malloc() noexcept {
  static const bool own = [] {
    const auto is_from = [](const char* symbol, std::string_view file) {
      Dl_info library{};
      return dladdr(dlsym(RTLD_DEFAULT, symbol), &library) != 0 &&
             std::string_view{library.dli_fname}.find(file) != std::string_view::npos;
    };
    return is_from("_Znwm", "/libstdc++.so") && is_from("malloc", "/libc.so");
  }();
  return own;
}

}  // namespace stepbench
