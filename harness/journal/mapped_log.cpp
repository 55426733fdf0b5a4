#include "stepbench/harness/journal/mapped_log.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>

#include <algorithm>
#include <cstring>

namespace stepbench::journal {
namespace {

// Growing a file beyond the limit would raise SIGXFSZ.
bool may_grow_to(std::uint64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

}  // namespace

MappedLog::MappedLog(Descriptor file) : file_{std::move(file)} {
  broken_ = !(file_ && map(header_, 0)) && !move_to_memory();
  if (!broken_) header()->magic = magic;
}

MappedLog::~MappedLog() {
  for (void* place : {header_, block_}) {
    if (place != nullptr) munmap(place, block_bytes);
  }
}

// The space is claimed first, so that a full disk shows here and not as a bus error.
bool MappedLog::map(void*& place, std::uint64_t offset) {
  const auto start = static_cast<off_t>(offset);
  if (!may_grow_to(offset + block_bytes) || posix_fallocate(file_.get(), start, block_bytes) != 0)
    return false;
  void* memory = mmap(nullptr, block_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), start);
  if (memory == MAP_FAILED) return false;
  if (void* earlier = std::exchange(place, memory)) munmap(earlier, block_bytes);
  return true;
}

bool MappedLog::move_to_memory() {
  if (on_disk_) return false;
  Descriptor memory = output_file(memfd_create("stepbench journal", MFD_CLOEXEC));
  if (!memory) return false;
  for (off_t at = 0; header_ != nullptr && sendfile(memory.get(), file_.get(), &at, 1 << 30) > 0;) {
  }
  if (file_) {
    on_disk_ = Descriptor{fcntl(file_.get(), F_DUPFD_CLOEXEC, file_.get())};
    dup3(memory.get(), file_.get(), O_CLOEXEC);
    lock_as_writer(on_disk_.get());  // closing any descriptor of a file drops its lock
  } else {
    file_ = std::move(memory);
  }
  return map(header_, 0);
}

bool MappedLog::copy(std::span<const std::byte> bytes, std::uint64_t& offset) {
  while (!bytes.empty()) {
    const std::uint64_t start = offset / block_bytes * block_bytes;
    if (start != block_offset_ && !map(block_, start) && !(move_to_memory() && map(block_, start)))
      return false;
    block_offset_ = start;
    const std::size_t count = std::min<std::size_t>(bytes.size(), start + block_bytes - offset);
    std::memcpy(static_cast<std::byte*>(block_) + (offset - start), bytes.data(), count);
    bytes = bytes.subspan(count);
    offset += count;
  }
  return true;
}

void MappedLog::append(std::uint64_t tag, std::span<const std::byte> body) {
  if (broken_) return;
  std::uint64_t offset = block_bytes + header()->used_bytes;
  if (!copy(std::as_bytes(std::span{&tag, tag == 0 ? 0U : 1U}), offset) || !copy(body, offset))
    broken_ = true;
  if (broken_) return;
  std::atomic_signal_fence(std::memory_order_release);  // the process may end at any instruction
  header()->used_bytes = (offset - block_bytes + 7) / 8 * 8;
}

bool MappedLog::give_up_at(const void* address) noexcept {
  for (void* place : {header_, block_}) {
    const auto distance =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(place);
    if (place == nullptr || distance >= block_bytes) continue;
    broken_ = true;
    return mmap(place, block_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                -1, 0) != MAP_FAILED;
  }
  return false;
}

// Unlike flock, this kind of lock is not passed on to a forked child, which may outlive us.
void lock_as_writer(int descriptor) {
  struct flock lock{.l_type = F_WRLCK};
  fcntl(descriptor, F_SETLK, &lock);
}

bool has_writer(int descriptor) {
  struct flock lock{.l_type = F_RDLCK};
  return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace stepbench::journal
