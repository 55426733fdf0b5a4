#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

// The memory that `bench record` shares with the processes that it records. They write straight
// into it, without locks, so it outlasts their crashes and is safe across fork. It starts as zeros.
namespace stepbench::record {

/// Holds a path that opens the log.
inline constexpr const char* log_variable = "STEPBENCH_RECORD_LOG";
/// Holds the folder in which each process that uses CUDA leaves its capture, named by its id.
inline constexpr const char* captures_variable = "STEPBENCH_RECORD_CAPTURES";

/// A slot of `SharedLog::name_offsets`. 0 stands for no name, or for one that found no room.
using NameSlot = std::uint32_t;

enum class EntryKind : std::uint8_t {
  unwritten,
  range,
  frame,
  event,
  thread_name,
  pause,
  resume,
  detach
};

struct LogEntry {
  std::int64_t start_ns;
  std::atomic<std::int64_t> end_ns;  ///< 0 while the range is open
  std::int32_t process;
  std::int32_t thread;
  NameSlot name;
  NameSlot domain;
  std::atomic<bool> ended_elsewhere;  ///< by another thread than `thread`
  std::atomic<EntryKind> kind;        ///< written last
};

struct SharedLog {
  static constexpr std::size_t name_slots = 1 << 18;
  static constexpr std::size_t longest_name = 1024;

  std::uint64_t capacity;
  std::atomic<std::uint64_t> claimed;  ///< may pass the capacity, by the entries that were dropped
  std::atomic<std::int64_t> full_from_ns;
  std::atomic<std::int64_t> paused_from_ns;  ///< 0 while recording
  std::atomic<bool> detached;
  std::atomic<std::uint32_t> name_bytes_used;
  std::array<std::atomic<std::uint32_t>, name_slots> name_offsets;  ///< a hash table; 0: free
  std::array<char, 16 << 20> name_bytes;

  /// The entries follow this header.
  LogEntry* entries() { return reinterpret_cast<LogEntry*>(this + 1); }
};

}  // namespace stepbench::record
