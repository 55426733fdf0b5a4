#pragma once

#include <functional>

namespace stepbench {

using Blocking = std::function<void()>;

/// Does `work`, which waits for something outside the process. An interpreter that hosts the
/// harness lets its other threads run meanwhile.
void while_blocked(const Blocking& work);

/// Sets how the interpreter does that.
void set_blocking_wrapper(void (*wrapper)(const Blocking& work));

}  // namespace stepbench
