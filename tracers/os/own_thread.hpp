#pragma once

#include <functional>
#include <string_view>
#include <thread>

namespace stepbench {

inline constexpr std::string_view own_thread_name = "stepbench";

/// Starts a thread for a tracer's upkeep. It gets none of the program's signals, and no analysis
/// counts it. It has its name by the time that this returns.
std::jthread start_own_thread(std::function<void(const std::stop_token&)> work);

/// Whether the calling thread is one of those.
bool on_own_thread() noexcept;

}  // namespace stepbench
