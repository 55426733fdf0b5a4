#pragma once

#include <string>
#include <vector>

namespace stepbench {

/// Sets how this program is started afresh, where that takes more than its executable: an
/// interpreter and a module, for instance. A command of `bench` and its flags are appended.
void set_own_command(std::vector<std::string> words);
const std::vector<std::string>& own_command();

}  // namespace stepbench
