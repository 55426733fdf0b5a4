#include "stepbench/harness/machine.hpp"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "stepbench/harness/build.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

// The value on the first line of the form "key: value" or key="value".
std::string field(const fs::path& file, std::string_view key) {
  for (const std::string& line : split(read_system_file(file), '\n')) {
    const std::size_t separator = line.find_first_of(":=");
    if (separator == std::string::npos || trim(line.substr(0, separator)) != key) continue;
    std::string value{trim(std::string_view{line}.substr(separator + 1))};
    std::erase(value, '"');
    return value;
  }
  return {};
}

std::optional<double> quota_in(const fs::path& group) {
  auto words = split(read_system_file(group / "cpu.max"), ' ');
  if (words.size() != 2) {
    words = {read_system_file(group / "cpu.cfs_quota_us"),
             read_system_file(group / "cpu.cfs_period_us")};
  }
  const double quota = to_number(words[0]).value_or(0);
  const double period = to_number(words[1]).value_or(0);
  return quota > 0 && period > 0 ? std::optional{quota / period} : std::nullopt;
}

// The tightest quota on this process's control group or one above it, in version 1 or 2.
std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> tightest;
  for (const std::string& line : split(read_system_file(root / "proc/self/cgroup"), '\n')) {
    const auto parts = split(line, ':');
    if (parts.size() < 3 ||
        !(parts[1].empty() || ("," + parts[1] + ",").find(",cpu,") != std::string::npos)) {
      continue;
    }
    for (fs::path group = fs::path{parts[2]}.relative_path();; group = group.parent_path()) {
      const auto quota = quota_in(root / "sys/fs/cgroup" / parts[1] / group);
      if (quota) tightest = std::min(*quota, tightest.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return tightest;
}

std::int64_t last_level_cache_bytes(const fs::path& cpu) {
  std::int64_t largest = 0;
  for (int index = 0; index < 6; ++index) {
    const std::string size =
        read_system_file(cpu / ("cache/index" + std::to_string(index)) / "size");
    if (size.ends_with('K')) largest = std::max(largest, parse_bytes(size));
  }
  return largest;
}

}  // namespace

Machine describe_machine(const fs::path& root) {
  utsname system{};
  uname(&system);
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const fs::path first_cpu = root / "sys/devices/system/cpu/cpu0";
  const std::string model = field(root / "proc/cpuinfo", "model name");
  return {.host = system.nodename,
          .cpu = model.empty() ? system.machine : model,
          .architecture = system.machine,
          .cpus = known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN),
          .cpu_quota = cpu_quota(root),
          .governor = read_system_file(first_cpu / "cpufreq/scaling_governor"),
          .last_level_cache_bytes = last_level_cache_bytes(first_cpu),
          .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
          .os = field(root / "etc/os-release", "PRETTY_NAME"),
          .kernel = system.release,
#ifdef __clang__
          .compiler = __VERSION__,
#else
          .compiler = "GCC " __VERSION__,
#endif
          .optimized = STEPBENCH_OPTIMIZED,
          .clock_cost_ns = clock_cost_ns()};
}

}  // namespace stepbench
