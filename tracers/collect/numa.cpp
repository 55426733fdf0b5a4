#include "stepbench/tracers/collect/numa.hpp"

#include <unistd.h>

#include <string>
#include <vector>

#include "stepbench/support/input_file.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::collect {
namespace {

// A file that holds a list such as "0-3,8".
std::vector<int> read_list(const std::string& path) {
  std::vector<int> numbers;
  for (const std::string& range : split(read_system_file(path), ',')) {
    const auto ends = split(range, '-');
    const int last = static_cast<int>(to_number(ends.back()).value_or(-1));
    for (int i = static_cast<int>(to_number(ends.front()).value_or(0)); i <= last; ++i) {
      numbers.push_back(i);
    }
  }
  return numbers;
}

}  // namespace

std::map<int, std::int32_t> online_cpus() {
  std::map<int, std::int32_t> nodes;
  for (const int cpu : read_list("/sys/devices/system/cpu/online")) nodes[cpu] = 0;
  if (nodes.empty()) {
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); ++cpu) nodes[cpu] = 0;
  }
  const std::string folder = "/sys/devices/system/node/";
  for (const int node : read_list(folder + "online")) {
    for (const int cpu : read_list(folder + "node" + std::to_string(node) + "/cpulist")) {
      if (nodes.contains(cpu)) nodes[cpu] = node;
    }
  }
  return nodes;
}

std::map<std::int32_t, std::int64_t> bytes_by_node(std::string_view numa_maps) {
  std::map<std::int32_t, std::int64_t> bytes;
  for (const std::string& line : split(numa_maps, '\n')) {
    std::map<std::int32_t, double> pages;
    double page_bytes = 4096;
    for (const std::string& word : split(line, ' ')) {
      const auto sides = split(word, '=');
      const auto count = sides.size() == 2 ? to_number(sides[1]) : std::nullopt;
      if (!count) continue;
      if (sides[0] == "kernelpagesize_kB") page_bytes = *count * 1024;
      const auto node = word.starts_with('N') ? to_number(sides[0].substr(1)) : std::nullopt;
      if (node) pages[static_cast<std::int32_t>(*node)] = *count;
    }
    for (const auto& [node, count] : pages) {
      bytes[node] += static_cast<std::int64_t>(count * page_bytes);
    }
  }
  return bytes;
}

}  // namespace stepbench::collect
