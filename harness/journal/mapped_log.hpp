#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include "stepbench/harness/journal/log_format.hpp"
#include "stepbench/support/descriptor.hpp"

namespace stepbench::journal {

/// Appends to a journal's file through shared memory. What it has been given belongs to the kernel
/// at once, so it outlasts any end of the process. It makes system calls only once in 128 KiB, and
/// holds no more than two such blocks in memory.
///
/// It never fails. If the disk is full, it goes on in a file in memory, and if that fails too, it
/// does nothing. Two processes may share a file, if they take turns.
class MappedLog {
 public:
  /// `file` is new or a journal. Without one, the log is in memory from the start.
  explicit MappedLog(Descriptor file);
  MappedLog(const MappedLog&) = delete;
  MappedLog& operator=(const MappedLog&) = delete;
  ~MappedLog();

  /// The number stays the same when the log moves to memory. It is -1 if there is no log.
  int descriptor() const { return file_.get(); }
  /// Null if the log has failed.
  Header* header() const { return broken_ ? nullptr : static_cast<Header*>(header_); }

  /// Adds `body`, padded to whole words, after `tag` unless that is 0.
  void append(std::uint64_t tag, std::span<const std::byte> body);

  /// For a signal handler. A file system that copies on writing can run out of space under a
  /// mapping, which is a bus error. If `address` is in the log, this gives the log up.
  bool give_up_at(const void* address) noexcept;

 private:
  bool map(void*& place, std::uint64_t offset);
  bool move_to_memory();
  bool copy(std::span<const std::byte> bytes, std::uint64_t& offset);

  Descriptor file_;
  Descriptor on_disk_;  // after a move to memory; it keeps the file locked
  void* header_ = nullptr;
  void* block_ = nullptr;
  std::uint64_t block_offset_ = 0;
  std::atomic<bool> broken_ = false;
};

/// Marks the file as being written, for as long as this process has it open.
void lock_as_writer(int descriptor);

/// Whether a process that is still alive has done so.
bool has_writer(int descriptor);

}  // namespace stepbench::journal
