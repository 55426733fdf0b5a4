#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "stepbench/trace/machine.hpp"

namespace stepbench {

/// Reads this machine's description. `root` holds proc/, sys/ and etc/.
Machine describe_machine(const std::filesystem::path& root = "/");

}  // namespace stepbench
