#include "stepbench/tracers/os/thread_counters.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>

#include "stepbench/support/input_file.hpp"

namespace stepbench {
namespace {

// Returns the second of the space-separated numbers in a file of /proc.
std::int64_t second_number(std::string_view text) {
  text.remove_prefix(std::min(text.find(' ') + 1, text.size()));
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

ThreadCounters::ThreadCounters()
    : schedstat_{::open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)} {
  lap();
}

Ns ThreadCounters::run_queue_ns() const {
  std::array<char, 96> text;
  const ssize_t size = ::pread(schedstat_.get(), text.data(), text.size(), 0);
  return size > 0 ? second_number({text.data(), static_cast<std::size_t>(size)}) : 0;
}

OsUsage ThreadCounters::lap() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  timespec cpu{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  const Ns now = now_ns();

  OsUsage lap{.cpu_ns = cpu.tv_sec * 1'000'000'000 + cpu.tv_nsec - totals_.cpu_ns,
              .minor_faults = usage.ru_minflt - totals_.minor_faults,
              .major_faults = usage.ru_majflt - totals_.major_faults,
              .voluntary_switches = usage.ru_nvcsw - totals_.voluntary_switches,
              .involuntary_switches = usage.ru_nivcsw - totals_.involuntary_switches,
              .system_ns = usage.ru_stime.tv_sec * 1'000'000'000 + usage.ru_stime.tv_usec * 1000 -
                           totals_.system_ns};
  const Ns off_cpu = std::max<Ns>(now - std::exchange(wall_ns_, now) - lap.cpu_ns, 0);
  // With no switch, the two clocks differ only by the jitter of reading them.
  if (lap.voluntary_switches + lap.involuntary_switches > 0) {
    const Ns queued = run_queue_ns();
    const Ns waited_for_cpu =
        std::clamp<Ns>(queued - std::exchange(queued_ns_, queued), 0, off_cpu);
    lap.preempted_ns = lap.voluntary_switches == 0     ? off_cpu
                       : lap.involuntary_switches == 0 ? 0
                                                       : waited_for_cpu;
    lap.blocked_ns = off_cpu - lap.preempted_ns;
  }
  // Summing over all threads takes a few microseconds, which a short step should not be next to.
  if (now - summed_ns_ >= 1'000'000) {
    rusage process{};
    getrusage(RUSAGE_SELF, &process);
    lap.other_threads_faults = std::max<std::int64_t>(
        process.ru_minflt - usage.ru_minflt - totals_.other_threads_faults, 0);
    summed_ns_ = now;
  }
  totals_ += lap;
  return lap;
}

std::int64_t resident_bytes() {
  return second_number(read_system_file("/proc/self/statm")) * sysconf(_SC_PAGESIZE);
}

}  // namespace stepbench
