#pragma once

// The recorder's hot path. It is in a header only so that `Span` can inline it.

#include <atomic>
#include <cstdint>
#include <string_view>

#include "stepbench/support/clock.hpp"
#include "stepbench/trace/category.hpp"

namespace stepbench::host {

enum class TickSource : std::uint8_t {
  off,
  cycle_counter,
  monotonic_clock,
  annotated,  ///< the monotonic clock, while a vendor's tool hears of each span too
};

/// What spans take their times from; `off` while nothing records.
extern std::atomic<TickSource> tick_source;

/// Whether an analysis wants what `declare_work` declares.
extern std::atomic<bool> work_wanted;

/// A copy of the text that lasts for the current recording, and for the one after it.
const char* passing_name(std::string_view text) noexcept;

/// While this stays the same, so does what `passing_name` returns for a text.
extern std::atomic<std::uint32_t> name_generation;

inline std::int64_t cycle_counter() noexcept {
#if defined(__x86_64__)
  return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
#elif defined(__aarch64__)
  std::int64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return now_ns();
#endif
}

inline std::int64_t ticks(TickSource source) noexcept {
  if (source == TickSource::cycle_counter) [[likely]] {
    return cycle_counter();
  }
  return now_ns();
}

/// For the sources other than the cycle counter: the ticks at a span's two ends.
std::int64_t open_slowly(TickSource& source, const char* name) noexcept;
std::int64_t close_slowly(TickSource source) noexcept;

/// The ticks at the start of a span. It may change `source`, which `close_span` must then be given.
inline std::int64_t open_span(TickSource& source, const char* name) noexcept {
  if (source == TickSource::cycle_counter) [[likely]] {
    return cycle_counter();
  }
  TickSource chosen = source;  // a copy, so that the caller's stays in a register
  const std::int64_t start = open_slowly(chosen, name);
  source = chosen;
  return start;
}

inline std::int64_t close_span(TickSource source) noexcept {
  if (source == TickSource::cycle_counter) [[likely]] {
    return cycle_counter();
  }
  return close_slowly(source);
}

enum class RecordKind : std::uint8_t {
  span,
  counter,
  flow_out,
  flow_in,
  flops,  ///< this and the rest are a Mark's kinds, in their order
  bytes,
  allocation,
  release,
};

struct Record {
  std::int64_t start_ticks;
  std::int64_t value;  ///< a span's end in ticks, a counter's value, a flow's id or an amount
  const char* name;    ///< or an allocated block
  Category category;
  RecordKind kind;
};

/// A thread's place in the chunk of the buffer that it alone writes.
struct ThreadCursor {
  Record* next;
  Record* end;
  std::atomic<Record*>* published;  ///< tells the reader how far the chunk is written
};

// Initial-exec keeps the access a single load, even from a shared library.
extern __thread ThreadCursor thread_cursor __attribute__((tls_model("initial-exec")));

/// Moves this thread to a fresh chunk. When there is none, counts a drop and returns false.
bool next_chunk(std::int64_t start_ticks) noexcept;

inline void append(const Record& record) noexcept {
  ThreadCursor& cursor = thread_cursor;
  if (cursor.next == cursor.end && !next_chunk(record.start_ticks)) [[unlikely]] {
    return;
  }
  Record* slot = cursor.next;
  *slot = record;
  cursor.next = slot + 1;
  cursor.published->store(slot + 1, std::memory_order_release);
}

/// Records something that has no duration. Returns whether anything is recording.
bool mark(RecordKind kind, const char* name, std::int64_t value) noexcept;

}  // namespace stepbench::host
