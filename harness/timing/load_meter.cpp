#include "stepbench/harness/timing/load_meter.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "stepbench/support/input_file.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// The CPU time of a process's descendants that still run, such as a data loader's workers.
// `process` is its folder in /proc.
double descendants_ticks(const std::filesystem::path& process) {
  double ticks = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator task{process / "task", error}, end;
       !error && task != end; task.increment(error)) {
    for (const std::string& child : split(read_system_file(task->path() / "children"), ' ')) {
      if (child.empty()) continue;
      // After the name: state, ten others, then its own and its children's user and system time.
      const std::string stat = read_system_file("/proc/" + child + "/stat");
      const auto words = split(stat.substr(stat.rfind(')') + 1), ' ');
      for (std::size_t i = 12; i < std::min<std::size_t>(words.size(), 16); ++i) {
        ticks += to_number(words[i]).value_or(0);
      }
      ticks += descendants_ticks("/proc/" + child);
    }
  }
  return ticks;
}

std::vector<int> allowed_cpus() {
  cpu_set_t allowed;
  std::vector<int> cpus;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

double others_cpu_seconds(const std::vector<int>& cpus) {
  double seconds = busy_ticks(read_system_file("/proc/stat"), cpus);
  seconds -= descendants_ticks("/proc/self");
  seconds /= static_cast<double>(sysconf(_SC_CLK_TCK));
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      seconds -= static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    }
  }
  return seconds;
}

}  // namespace

double busy_ticks(std::string_view proc_stat, const std::vector<int>& cpus) {
  double of_all = 0;
  double of_ours = 0;
  std::size_t listed = 0;
  // "cpu3 user nice system idle iowait irq softirq steal ..."
  for (const std::string& line : split(proc_stat, '\n')) {
    if (!line.starts_with("cpu") || line.starts_with("cpu ")) continue;
    const auto words = split(line, ' ');
    double ticks = 0;
    for (const std::size_t busy : {1, 2, 3, 6, 7, 8}) {
      if (busy < words.size()) ticks += to_number(words[busy]).value_or(0);
    }
    ++listed;
    of_all += ticks;
    const auto cpu = static_cast<int>(to_number(words[0].substr(3)).value_or(-1));
    if (std::ranges::binary_search(cpus, cpu)) of_ours += ticks;
  }
  // Some containers list only their own CPUs, and number them from 0.
  return cpus.empty() || listed <= cpus.size() ? of_all : of_ours;
}

LoadMeter::LoadMeter()
    : cpus_{allowed_cpus()}, start_ns_{now_ns()}, other_seconds_{others_cpu_seconds(cpus_)} {}

std::optional<double> LoadMeter::other_load() const {
  const double elapsed = static_cast<double>(now_ns() - start_ns_) / 1e9;
  if (elapsed < 0.05) return std::nullopt;
  return std::max(0.0, (others_cpu_seconds(cpus_) - other_seconds_) / elapsed);
}

}  // namespace stepbench
