#include "stepbench/tracers/os/perf_ring.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <array>
#include <bit>
#include <ctime>

#include "stepbench/support/errors.hpp"

namespace stepbench {

Descriptor open_perf_event(perf_event_attr attributes, PerfTarget target) {
  attributes.size = sizeof attributes;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return Descriptor{static_cast<int>(syscall(SYS_perf_event_open, &attributes, target.thread,
                                             target.cpu, -1, PERF_FLAG_FD_CLOEXEC))};
}

PerfRing::PerfRing(const perf_event_attr& attributes, std::size_t pages, PerfTarget target)
    : event_{open_perf_event(attributes, target)} {
  const std::size_t size = (pages + 1) * sysconf(_SC_PAGESIZE);
  void* memory = event_ ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, event_.get(), 0)
                        : MAP_FAILED;
  if (memory == MAP_FAILED) {
    error_ = errno_message();
    return;
  }
  mapping_ = {static_cast<std::byte*>(memory), size};
}

PerfRing::~PerfRing() {
  if (!mapping_.empty()) munmap(mapping_.data(), mapping_.size());
}

void PerfRing::drain(const Take& take) {
  if (mapping_.empty()) return;
  auto* control = reinterpret_cast<perf_event_mmap_page*>(mapping_.data());
  const std::span ring{reinterpret_cast<const std::uint64_t*>(&mapping_[control->data_offset]),
                       control->data_size / 8};
  const std::uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
  std::uint64_t tail = control->data_tail;
  std::array<std::uint64_t, 0x10000 / 8> body;  // a copy, since a record may wrap around
  while (tail < head) {
    const auto header = std::bit_cast<perf_event_header>(ring[tail / 8 % ring.size()]);
    const std::size_t words = header.size / 8 - 1;
    for (std::size_t i = 0; i < words; ++i) body[i] = ring[(tail / 8 + 1 + i) % ring.size()];
    take(header, {body.data(), words});
    tail += header.size;
  }
  __atomic_store_n(&control->data_tail, tail, __ATOMIC_RELEASE);
}

}  // namespace stepbench
