#include "stepbench/harness/timing/load_meter.hpp"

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

double others_cpu_seconds() {
  // "cpu  user nice system idle iowait irq softirq steal ..."
  const std::string stat = read_system_file("/proc/stat");
  const auto words = split(stat.substr(0, stat.find('\n')), ' ');
  double seconds = 0;
  for (const std::size_t busy : {2, 3, 4, 7, 8, 9}) {
    if (busy < words.size()) seconds += to_number(words[busy]).value_or(0);
  }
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

LoadMeter::LoadMeter() : start_ns_{now_ns()}, other_seconds_{others_cpu_seconds()} {}

std::optional<double> LoadMeter::other_load() const {
  const double elapsed = static_cast<double>(now_ns() - start_ns_) / 1e9;
  if (elapsed < 0.05) return std::nullopt;
  return std::max(0.0, (others_cpu_seconds() - other_seconds_) / elapsed);
}

}  // namespace stepbench
