#include "stepbench/tracers/host/chunk_pool.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <utility>

#include "stepbench/support/errors.hpp"

namespace stepbench::host {

std::atomic<TickSource> tick_source{TickSource::off};
__thread ThreadCursor thread_cursor{};

namespace {

// A thread keeps its chunk until the chunk is full or the thread ends, even across recordings. So a
// span that closes after a recording has stopped still writes to memory that is its own.
enum class State : std::uint8_t { free, claimed, owned, retired };

struct alignas(2048) Chunk {
  std::atomic<Record*> published;
  std::atomic<State> state;  // zeroed memory is a free chunk
  ThreadIdentity thread;
  std::size_t consumed;  // the collector's own
  std::array<Record, records_per_chunk> records;
};
static_assert(sizeof(Chunk) == 2048);

constexpr std::size_t prefault_batch = 128;  // chunks; a multiple of every page size
constexpr std::size_t segment_chunks = 1024;
constexpr std::int64_t no_drop = std::numeric_limits<std::int64_t>::max();

struct Pool {
  // Mapped as recordings ask for more room, and never unmapped.
  std::array<Chunk*, most_records / records_per_chunk / segment_chunks> segments{};
  std::size_t mapped = 0;  // chunks
  std::atomic<std::size_t> limit{0};
  std::atomic<std::size_t> next{0};
  std::atomic<std::int64_t> dropped{0};
  std::atomic<std::int64_t> first_drop{no_drop};
  pthread_key_t exit_hook{};
  std::size_t ever_used = 0;  // this and the rest are the collector's own
  std::size_t faulted = 0;
  std::size_t next_at_last_prefault = 0;
} pool;

struct ThreadState {
  Chunk* chunk;
  ThreadIdentity identity;
};
__thread ThreadState self __attribute__((tls_model("initial-exec"))) = {};

void retire_chunk() {
  if (self.chunk != nullptr) self.chunk->state.store(State::retired, std::memory_order_release);
  self.chunk = nullptr;
  thread_cursor = {};
}

Chunk& chunk_at(std::size_t index) {
  return pool.segments[index / segment_chunks][index % segment_chunks];
}

void hook_threads_and_forks() {
  pthread_key_create(&pool.exit_hook, [](void*) { retire_chunk(); });
  pthread_atfork(nullptr, nullptr, [] {
    tick_source = TickSource::off;
    retire_chunk();
    self.identity.tid = 0;
  });
}

// This takes only address space until it is written. Under `ulimit -v`, less may have to do.
void map_chunks(std::size_t wanted) {
  for (; pool.mapped < wanted; pool.mapped += segment_chunks) {
    void* memory = mmap(nullptr, segment_chunks * sizeof(Chunk), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) break;
    pool.segments[pool.mapped / segment_chunks] = static_cast<Chunk*>(memory);
  }
  if (pool.mapped == 0) throw Error("cannot map the span buffer: " + errno_message());
}

std::size_t chunks_claimed() {
  return std::min(pool.next.load(std::memory_order_relaxed),
                  pool.limit.load(std::memory_order_relaxed));
}

bool count_drop(std::int64_t start_ticks) {
  pool.dropped.fetch_add(1, std::memory_order_relaxed);
  std::int64_t first = pool.first_drop.load(std::memory_order_relaxed);
  while (start_ticks < first && !pool.first_drop.compare_exchange_weak(first, start_ticks)) {
  }
  return false;
}

}  // namespace

bool next_chunk(std::int64_t start_ticks) noexcept {
  retire_chunk();
  const std::size_t limit = pool.limit.load(std::memory_order_acquire);
  Chunk* chunk = nullptr;
  for (State free = State::claimed; free != State::free;) {
    const std::size_t index = pool.next.fetch_add(1, std::memory_order_relaxed);
    if (index >= limit) return count_drop(start_ticks);
    chunk = &chunk_at(index);
    free = State::free;
    chunk->state.compare_exchange_strong(free, State::claimed, std::memory_order_acquire);
  }
  if (self.identity.tid == 0) self.identity.tid = gettid();
  pthread_setspecific(pool.exit_hook, chunk);
  Record* first = chunk->records.data();
  chunk->thread = self.identity;
  chunk->consumed = 0;
  chunk->published.store(first, std::memory_order_relaxed);
  chunk->state.store(State::owned, std::memory_order_release);
  self.chunk = chunk;
  thread_cursor = {first, first + records_per_chunk, &chunk->published};
  return true;
}

void open_pool(std::size_t capacity) {
  static std::once_flag hooked;
  std::call_once(hooked, hook_threads_and_forks);
  map_chunks(std::clamp(capacity, records_per_chunk, most_records) / records_per_chunk);
  drain_pool([](const ThreadIdentity&, std::span<const Record>) {});
  pool.limit.store(std::clamp<std::size_t>(capacity / records_per_chunk, 1, pool.mapped),
                   std::memory_order_release);
  prefault_pool();
}

void prefault_pool() {
  const std::size_t next = chunks_claimed();
  const std::size_t last_step = next - std::exchange(pool.next_at_last_prefault, next);
  const std::size_t wanted = std::min(next + 2 * last_step + prefault_batch / 2,
                                      pool.limit.load(std::memory_order_relaxed));
  for (; pool.faulted < wanted; pool.faulted += prefault_batch) {
    // Unlike a write, this cannot race with the threads that record. Before Linux 5.14 it fails,
    // and a step then pays one fault for every 124 spans.
    constexpr int populate_write = 23;
    madvise(&chunk_at(pool.faulted), prefault_batch * sizeof(Chunk), populate_write);
  }
}

std::size_t pool_size() { return (chunks_claimed() + 1) * records_per_chunk; }

Drops drain_pool(const std::function<void(const ThreadIdentity&, std::span<const Record>)>& take) {
  pool.ever_used = std::max(pool.ever_used, chunks_claimed());
  for (std::size_t index = 0; index < pool.ever_used; ++index) {
    Chunk& chunk = chunk_at(index);
    const State state = chunk.state.load(std::memory_order_acquire);
    if (state != State::owned && state != State::retired) continue;
    const Record* first = chunk.records.data();
    const Record* end = chunk.published.load(std::memory_order_acquire);
    take(chunk.thread, {first + chunk.consumed, end});
    chunk.consumed = end - first;
    if (state == State::retired) chunk.state.store(State::free, std::memory_order_release);
  }
  pool.next = pool.next_at_last_prefault = 0;
  Drops drops{.count = pool.dropped.exchange(0)};
  if (const auto first = pool.first_drop.exchange(no_drop); first != no_drop) {
    drops.first_ticks = first;
  }
  return drops;
}

}  // namespace stepbench::host

void stepbench::name_thread(SpanName name, ThreadRole role) noexcept {
  host::retire_chunk();  // a chunk carries the identity that its thread had when it began
  host::self.identity.name = name.c_str();
  host::self.identity.role = role;
}
