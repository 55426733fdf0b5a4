#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace stepbench::collect {

/// The NUMA node of each CPU that is online.
std::map<int, std::int32_t> online_cpus();

/// Resident bytes by node, from the text of /proc/PID/numa_maps.
std::map<std::int32_t, std::int64_t> bytes_by_node(std::string_view numa_maps);

}  // namespace stepbench::collect
