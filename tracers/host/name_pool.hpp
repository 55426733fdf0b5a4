#pragma once

#include <string_view>

namespace stepbench::host {

/// The text of a recorded name. A pointer that is neither a literal nor from the pool may dangle,
/// so it is not read, and gives a placeholder that says what to do.
std::string_view name_text(const char* name);

}  // namespace stepbench::host
