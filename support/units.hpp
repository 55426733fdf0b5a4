#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stepbench {

// Reading quantities. The whole text must be the quantity, and the locale has no effect.

/// A finite decimal number, or nothing.
std::optional<double> to_number(std::string_view text);
/// Nanoseconds in one of ns, us, µs, ms, s or min (or their long names), or nothing.
std::optional<double> ns_per_unit(std::string_view unit);

// These throw InputError, which quotes the text and says what was expected.
double parse_number(std::string_view text);
std::int64_t parse_integer(std::string_view text);
bool parse_boolean(std::string_view text);
/// "2s", "1.5 ms": positive, with a unit, at most 100 days.
std::chrono::nanoseconds parse_duration(std::string_view text);
/// "64MiB", "1GB", "4096".
std::int64_t parse_bytes(std::string_view text);
/// "3%" or "0.03", as 0.03. A bare number of 1 or more is refused as ambiguous.
double parse_fraction(std::string_view text);

// Writing quantities, to three or four significant digits.
std::string format_duration(double ns);
std::string format_bytes(double bytes);
std::string format_percent(double fraction);
/// 1,234,567
std::string format_count(std::int64_t count);
/// 12.3, 1,234: a rate or another plain quantity.
std::string format_number(double value);

}  // namespace stepbench
