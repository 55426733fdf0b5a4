#include "stepbench/tracers/collect/allocation_hooks.hpp"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <vector>

#include "stepbench/tracers/collect/import_patch.hpp"
#include "stepbench/tracers/host/span_record.hpp"
#include "stepbench/tracers/os/own_thread.hpp"

namespace stepbench {
namespace {

// Threads count on separate cache lines, so that they do not slow each other down.
struct alignas(64) HeapCounters {
  std::atomic<std::int64_t> allocations{0};
  std::atomic<std::int64_t> bytes{0};
  std::atomic<std::int64_t> net_bytes{0};
};
std::array<HeapCounters, 16> heap_counters;
std::atomic<unsigned> counted_threads{0};

struct HookState {
  HeapCounters* counters;
  bool busy;  // moving to a new chunk of the spans' buffer may allocate
};
__thread HookState hook_state __attribute__((tls_model("initial-exec"))) = {};

void note_block(host::RecordKind kind, const void* block, std::size_t asked, std::size_t usable) {
  HookState& state = hook_state;
  if (block == nullptr || state.busy || on_own_thread()) return;
  if (state.counters == nullptr) {
    state.counters = &heap_counters[counted_threads++ % heap_counters.size()];
  }
  const bool freed = kind == host::RecordKind::release;
  const auto size = static_cast<std::int64_t>(usable);
  state.counters->net_bytes.fetch_add(freed ? -size : size, std::memory_order_relaxed);
  if (!freed) {
    state.counters->allocations.fetch_add(1, std::memory_order_relaxed);
    state.counters->bytes.fetch_add(static_cast<std::int64_t>(asked), std::memory_order_relaxed);
  }
  state.busy = true;
  host::mark(kind, static_cast<const char*>(block), static_cast<std::int64_t>(asked));
  state.busy = false;
}

void* allocated(void* block, std::size_t size) {
  note_block(host::RecordKind::allocation, block, size, malloc_usable_size(block));
  return block;
}

// The allocator's own functions. Calling them by name would come back to the hooks.
struct {
  void* (*malloc)(std::size_t);
  void* (*calloc)(std::size_t, std::size_t);
  void* (*realloc)(void*, std::size_t);
  void* (*aligned_alloc)(std::size_t, std::size_t);
  void* (*memalign)(std::size_t, std::size_t);
  int (*posix_memalign)(void**, std::size_t, std::size_t);
  void (*free)(void*);
} allocator;

void* hook_malloc(std::size_t size) { return allocated(allocator.malloc(size), size); }

void* hook_calloc(std::size_t count, std::size_t size) {
  return allocated(allocator.calloc(count, size), count * size);
}

void* hook_realloc(void* block, std::size_t size) {
  const std::size_t usable = malloc_usable_size(block);
  void* moved = allocator.realloc(block, size);
  if (moved != nullptr || size == 0) note_block(host::RecordKind::release, block, usable, usable);
  return allocated(moved, size);
}

void* hook_aligned_alloc(std::size_t alignment, std::size_t size) {
  return allocated(allocator.aligned_alloc(alignment, size), size);
}

void* hook_memalign(std::size_t alignment, std::size_t size) {
  return allocated(allocator.memalign(alignment, size), size);
}

int hook_posix_memalign(void** block, std::size_t alignment, std::size_t size) {
  const int status = allocator.posix_memalign(block, alignment, size);
  if (status == 0) allocated(*block, size);
  return status;
}

void hook_free(void* block) {
  const std::size_t usable = malloc_usable_size(block);
  note_block(host::RecordKind::release, block, usable, usable);
  allocator.free(block);
}

std::vector<collect::Redirection> allocator_redirections() {
  std::vector<collect::Redirection> redirections;
  const auto add = [&]<class Function>(const char* name, Function*& real, Function* hook) {
    real = reinterpret_cast<Function*>(collect::definition_of(name));
    if (real != nullptr) redirections.push_back({name, reinterpret_cast<void*>(hook)});
  };
  add("malloc", allocator.malloc, hook_malloc);
  add("calloc", allocator.calloc, hook_calloc);
  add("realloc", allocator.realloc, hook_realloc);
  add("aligned_alloc", allocator.aligned_alloc, hook_aligned_alloc);
  add("memalign", allocator.memalign, hook_memalign);
  add("posix_memalign", allocator.posix_memalign, hook_posix_memalign);
  add("free", allocator.free, hook_free);
  return redirections;
}

}  // namespace

AllocationHooks::AllocationHooks() {
  static const std::vector<collect::Redirection> redirections = allocator_redirections();
  patch_ = std::make_unique<collect::ImportPatch>(redirections);
}

AllocationHooks::~AllocationHooks() = default;

HeapTotals AllocationHooks::totals() {
  HeapTotals sum;
  for (const HeapCounters& counters : heap_counters) {
    sum.allocations += counters.allocations;
    sum.bytes += counters.bytes;
    sum.net_bytes += counters.net_bytes;
  }
  return sum;
}

}  // namespace stepbench
