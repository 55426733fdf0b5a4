#include "log_writer.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace stepbench::record {
namespace {

struct OpenRange {
  std::uint64_t key;
  std::uint64_t range;
};

struct Writer {
  std::int32_t process;
  std::int32_t thread;
  std::size_t depth;
  std::array<OpenRange, 256> open;
};
thread_local Writer writer;

SharedLog* map_log() {
  const char* path = std::getenv(log_variable);
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  void* memory =
      mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  // The ranges that are open at a fork are the parent's to close.
  pthread_atfork(nullptr, nullptr, [] { writer = {}; });
  return memory == MAP_FAILED ? nullptr : static_cast<SharedLog*>(memory);
}

SharedLog* const shared_log = map_log();

std::int64_t monotonic_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::uint64_t append(EntryKind kind, NameSlot name, NameSlot domain, std::int32_t thread = 0) {
  const std::uint64_t index = shared_log->claimed.fetch_add(1, std::memory_order_relaxed);
  if (index == shared_log->capacity) shared_log->full_from_ns = monotonic_ns();
  if (index >= shared_log->capacity) return 0;
  Writer& self = writer;
  if (self.thread == 0) {
    self.process = getpid();
    self.thread = gettid();
  }
  LogEntry& entry = shared_log->entries()[index];
  entry.process = self.process;
  entry.thread = thread == 0 ? self.thread : thread;
  entry.name = name;
  entry.domain = domain;
  entry.start_ns = monotonic_ns();
  entry.kind.store(kind, std::memory_order_release);
  return index + 1;
}

int depth_of(const Writer& self, std::uint64_t key) {
  return static_cast<int>(
      std::ranges::count(std::span{self.open}.first(self.depth), key, &OpenRange::key));
}

void forget(Writer& self, std::size_t place) {
  std::shift_left(self.open.begin() + place, self.open.begin() + self.depth--, 1);
}

}  // namespace

NameSlot intern(std::string_view name) {
  if (shared_log == nullptr) return 0;
  name = name.substr(0, SharedLog::longest_name);
  std::uint32_t hash = 2166136261;  // FNV-1a
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619;
  constexpr int most_probes = 64;
  for (int probe = 0; probe < most_probes; ++probe) {
    const auto slot = static_cast<NameSlot>(1 + (hash + probe) % (SharedLog::name_slots - 1));
    std::uint32_t offset = shared_log->name_offsets[slot].load(std::memory_order_acquire);
    if (offset == 0) {
      const std::size_t room = shared_log->name_bytes.size() - SharedLog::longest_name - 2;
      if (shared_log->name_bytes_used > room) return 0;
      const std::uint32_t mine =
          1 + shared_log->name_bytes_used.fetch_add(static_cast<std::uint32_t>(name.size() + 1));
      if (mine > room) return 0;
      std::ranges::copy(name, &shared_log->name_bytes[mine]);
      if (shared_log->name_offsets[slot].compare_exchange_strong(offset, mine)) return slot;
    }
    if (name == &shared_log->name_bytes[offset]) return slot;
  }
  return 0;
}

const char* text_of(NameSlot name) {
  return shared_log == nullptr ? "" : &shared_log->name_bytes[shared_log->name_offsets[name]];
}

std::uint64_t open_range(NameSlot name, NameSlot domain, EntryKind kind) {
  if (shared_log == nullptr || shared_log->paused_from_ns.load(std::memory_order_relaxed) != 0)
    return 0;
  return append(kind, name, domain);
}

void finish_range(std::uint64_t range) {
  if (shared_log == nullptr || range == 0 || range > shared_log->capacity) return;
  LogEntry& entry = shared_log->entries()[range - 1];
  entry.end_ns.store(monotonic_ns(), std::memory_order_relaxed);
  if (entry.thread != writer.thread) entry.ended_elsewhere.store(true, std::memory_order_relaxed);
}

int push_range(std::uint64_t key, NameSlot name, NameSlot domain, EntryKind kind) {
  Writer& self = writer;
  const int depth = depth_of(self, key);
  // The oldest of so many open ranges is the likeliest never to end.
  if (self.depth == self.open.size()) forget(self, 0);
  self.open[self.depth++] = {key, open_range(name, domain, kind)};
  return depth;
}

int pop_range(std::uint64_t key, bool ends) {
  Writer& self = writer;
  for (std::size_t i = self.depth; i-- > 0;) {
    if (self.open[i].key != key) continue;
    if (ends) finish_range(self.open[i].range);
    forget(self, i);
    return depth_of(self, key);
  }
  return -1;
}

void name_thread(std::int32_t thread, std::string_view name) {
  if (shared_log != nullptr) append(EntryKind::thread_name, intern(name), 0, thread);
}

void control(EntryKind kind) {
  if (shared_log == nullptr || shared_log->detached) return;
  const bool paused = shared_log->paused_from_ns != 0;
  if (kind == EntryKind::detach) shared_log->detached = true;
  if (paused != (kind == EntryKind::resume)) return;
  append(kind, 0, 0);
  shared_log->paused_from_ns = paused ? 0 : monotonic_ns();
}

}  // namespace stepbench::record
