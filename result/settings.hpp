#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace stepbench {

using Value = std::variant<bool, std::int64_t, double, std::string>;

/// Named values: a run's effective options, or a workload's parameters.
using Settings = std::map<std::string, Value>;

/// Among a workload's parameters: the words after `--`, as they may be published.
inline constexpr const char* script_arguments_key = "--";

/// As it would be typed on the command line.
std::string to_text(const Value& value);

/// The setting as text, or "" where there is none.
std::string text_of(const Settings& settings, const std::string& name);

}  // namespace stepbench
