#pragma once

#include <functional>
#include <iosfwd>
#include <string>

namespace stepbench {

/// What `write` puts on a stream. A std::ostringstream would free its large buffers inside the C++
/// library, which changes the program's allocator; see large_blocks.hpp.
std::string text_written_by(const std::function<void(std::ostream&)>& write);

}  // namespace stepbench
