#pragma once

#include <string_view>

namespace stepbench::host {

/// The text of a recorded name. A pointer that is neither a literal nor from the pool may dangle,
/// so it is not read, and gives a placeholder that says what to do.
std::string_view name_text(const char* name);

/// Forgets the passing names, if there are many. Call it when no record refers to them any more.
void make_room_for_names();

}  // namespace stepbench::host
