#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace stepbench {

/// What can be collected for each op. docs/op-analyses.md describes them.
enum class Analysis : std::uint8_t { hotspots, threading, uarch, hpc, memory_access, memory };

using Analyses = std::set<Analysis>;

/// As on the command line: "memory-access".
std::string_view name_of(Analysis analysis);
std::string names_of(const Analyses& analyses);

/// From names with commas between, or "all". Throws InputError for an unknown one.
Analyses parse_analyses(std::string_view names);

}  // namespace stepbench
