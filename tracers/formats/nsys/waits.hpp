#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "stepbench/tracers/formats/nsys/process.hpp"

namespace stepbench::formats::nsys {

/// Whether a call of this name belongs in `Process::waiting_calls`.
bool may_wait(std::string_view call);

/// Links each wait to the work that it waited for. `find(globalPid)` is null for a process that is
/// not being read.
void add_waits(const Database& database, const std::function<Process*(std::int64_t)>& find);

}  // namespace stepbench::formats::nsys
