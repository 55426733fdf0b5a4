#include "stepbench/tracers/os/page_faults.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "stepbench/support/clock.hpp"

namespace stepbench {

std::int64_t thread_page_faults() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt;
}

double measure_page_fault_ns() {
  constexpr std::size_t pages = 256;
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::array<double, 15> times{};
  for (double& time : times) {
    const Ns start_ns = now_ns();
    void* block = mmap(nullptr, pages * page_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return 0;
    for (std::size_t i = 0; i < pages; ++i) static_cast<volatile char*>(block)[i * page_bytes] = 1;
    munmap(block, pages * page_bytes);
    time = static_cast<double>(now_ns() - start_ns) / pages;
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace stepbench
