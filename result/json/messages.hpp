#pragma once

// The JSON text that one stepbench process sends to another.

#include <string>
#include <string_view>

#include "stepbench/result/measurement.hpp"

namespace stepbench {

inline constexpr int result_format = 1;

std::string to_json(const Result& result);

/// For a Round, a RoundTask, a Probe or a Pace.
template <class Message>
std::string message_json(const Message& message);

/// Throws InputError for anything that `message_json` did not write.
template <class Message>
Message read_message(std::string_view text);

/// Whether a field holds no value, and is null in JSON: a figure of a summary that has no samples.
template <class T, class Member>
bool is_void_figure(const T& /*owner*/, Member /*member*/) {
  return false;
}
inline bool is_void_figure(const stats::Summary& summary, double stats::Summary::* /*member*/) {
  return summary.n == 0;
}

}  // namespace stepbench
