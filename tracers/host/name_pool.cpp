#include "stepbench/tracers/host/name_pool.hpp"

#include <dlfcn.h>

#include <array>
#include <functional>

#include "stepbench/tracers/host/span.hpp"

namespace stepbench {
namespace {

// An insert-only hash table over a fixed arena: no lock, no allocation, and a bound on names such
// as "step 1", "step 2", ... Pages that are never written cost no memory.
class NameTable {
 public:
  const char* intern(std::string_view text) {
    constexpr std::size_t longest_probe = 64;
    constexpr std::size_t longest_name = 1024;
    text = text.substr(0, std::min(text.find('\0'), longest_name));
    const std::size_t hash = std::hash<std::string_view>{}(text);
    const char* copy = nullptr;
    for (std::size_t probe = 0; probe < longest_probe; ++probe) {
      std::atomic<const char*>& slot = slots_[(hash + probe) % slots_.size()];
      const char* held = slot.load(std::memory_order_acquire);
      if (held == nullptr) {
        if (copy == nullptr) copy = copy_to_arena(text);
        if (copy == nullptr) break;
        if (slot.compare_exchange_strong(held, copy, std::memory_order_acq_rel)) return copy;
      }
      if (text == held) return held;
    }
    return "(too many distinct span names)";
  }

  bool crowded() const { return names_ > slots_.size() / 16 || arena_used_ > arena_.size() / 16; }

  void clear() {
    if (names_ == 0) return;
    for (std::atomic<const char*>& slot : slots_) slot.store(nullptr, std::memory_order_relaxed);
    names_ = arena_used_ = 0;
  }

 private:
  const char* copy_to_arena(std::string_view text) {
    const std::size_t at = arena_used_.fetch_add(text.size() + 1, std::memory_order_relaxed);
    if (at + text.size() >= arena_.size()) return nullptr;
    names_.fetch_add(1, std::memory_order_relaxed);
    arena_[at + text.copy(&arena_[at], text.size())] = '\0';
    return &arena_[at];
  }

  std::array<std::atomic<const char*>, 1 << 16> slots_{};
  std::array<char, 1 << 22> arena_{};
  std::atomic<std::size_t> arena_used_{0};
  std::atomic<std::size_t> names_{0};
};

NameTable lasting_names;
// Two that take turns, so that a span that is open when one is given up still finds its name.
std::array<NameTable, 2> passing_names;

}  // namespace

std::atomic<std::uint32_t> host::name_generation{0};

const char* SpanName::intern(std::string_view text) { return lasting_names.intern(text); }

const char* host::passing_name(std::string_view text) noexcept {
  return passing_names[name_generation.load(std::memory_order_acquire) % 2].intern(text);
}

void host::make_room_for_names() {
  if (!passing_names[name_generation % 2].crowded()) return;
  passing_names[(name_generation + 1) % 2].clear();
  ++name_generation;
}

std::string_view host::name_text(const char* name) {
  // Literals and the arena both lie within a loaded program or library.
  Dl_info owner;
  if (dladdr(name, &owner) != 0) return name;
  return "(name in a temporary array: pass it as a std::string_view)";
}

}  // namespace stepbench
