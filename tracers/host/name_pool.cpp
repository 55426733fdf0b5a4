#include "stepbench/tracers/host/name_pool.hpp"

#include <dlfcn.h>

#include <array>
#include <functional>

#include "stepbench/tracers/host/span.hpp"

namespace stepbench {
namespace {

// An insert-only hash table over a fixed arena: no lock, no allocation, and a bound on names such
// as "step 1", "step 2", ... Pages that are never written cost no memory.
constexpr std::size_t slot_count = 1 << 16;
constexpr std::size_t longest_probe = 64;
constexpr std::size_t longest_name = 1024;
constexpr const char* overflow_name = "(too many distinct span names)";

std::array<std::atomic<const char*>, slot_count> slots;
std::array<char, 1 << 22> arena;
std::atomic<std::size_t> arena_used{0};

const char* copy_to_arena(std::string_view text) {
  const std::size_t at = arena_used.fetch_add(text.size() + 1, std::memory_order_relaxed);
  if (at + text.size() >= arena.size()) return nullptr;
  text.copy(&arena[at], text.size());
  return &arena[at];
}

}  // namespace

const char* SpanName::intern(std::string_view text) {
  text = text.substr(0, std::min(text.find('\0'), longest_name));
  const std::size_t hash = std::hash<std::string_view>{}(text);
  const char* copy = nullptr;
  for (std::size_t probe = 0; probe < longest_probe; ++probe) {
    std::atomic<const char*>& slot = slots[(hash + probe) % slot_count];
    const char* held = slot.load(std::memory_order_acquire);
    if (held == nullptr) {
      if (copy == nullptr) copy = copy_to_arena(text);
      if (copy == nullptr) break;
      if (slot.compare_exchange_strong(held, copy, std::memory_order_acq_rel)) return copy;
    }
    if (text == held) return held;
  }
  return overflow_name;
}

std::string_view host::name_text(const char* name) {
  // Literals and the arena both lie within a loaded program or library.
  Dl_info owner;
  if (dladdr(name, &owner) != 0) return name;
  return "(name in a temporary array: pass it as a std::string_view)";
}

}  // namespace stepbench
