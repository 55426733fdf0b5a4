#include "stepbench/support/units.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>
#include <utility>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

constexpr const char* no_figure = "undefined";

[[noreturn]] void expected(std::string_view what, std::string_view text) {
  throw InputError(fmt::format("expected {}, got '{}'", what, text));
}

// "1.5 ms" as {1.5, "ms"}.
std::pair<std::optional<double>, std::string> number_and_unit(std::string_view text) {
  const std::size_t unit = text.find_last_of("0123456789.") + 1;
  return {to_number(text.substr(0, unit)), lower_case(trim(text.substr(unit)))};
}

std::string three_digits(double value) {
  const double size = std::abs(value);
  return fmt::format("{:.{}f}", value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

}  // namespace

std::optional<double> to_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<double> ns_per_unit(std::string_view unit) {
  static const std::map<std::string, double> units{
      {"ns", 1},     {"nsec", 1},   {"nanosecond", 1},    {"nanoseconds", 1},
      {"us", 1e3},   {"usec", 1e3}, {"microsecond", 1e3}, {"microseconds", 1e3},
      {"µs", 1e3},   {"μs", 1e3},  // the micro sign and the Greek letter
      {"ms", 1e6},   {"msec", 1e6}, {"millisecond", 1e6}, {"milliseconds", 1e6},
      {"s", 1e9},    {"sec", 1e9},  {"second", 1e9},      {"seconds", 1e9},
      {"secs", 1e9}, {"min", 6e10}};
  const auto found = units.find(lower_case(unit));
  return found == units.end() ? std::nullopt : std::optional{found->second};
}

double parse_number(std::string_view text) {
  const auto value = to_number(text);
  if (!value) expected("a number", text);
  return *value;
}

std::int64_t parse_integer(std::string_view text) {
  const std::string_view digits = trim(text);
  std::int64_t exact = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, exact);
  if (error == std::errc{} && stop == end) return exact;
  const auto value = to_number(text);  // 1e6, 100.0
  if (!value || *value != std::trunc(*value) || std::abs(*value) > 0x1p53) {
    expected("a whole number", text);
  }
  return static_cast<std::int64_t>(*value);
}

bool parse_boolean(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  expected("true or false", text);
}

std::chrono::nanoseconds parse_duration(std::string_view text) {
  constexpr double longest_ns = 100 * 86400e9;
  const auto [number, unit] = number_and_unit(text);
  const double ns = number.value_or(0) * ns_per_unit(unit).value_or(0);
  if (ns < 1 || ns > longest_ns) {
    expected("a positive duration with its unit, such as 2s or 500ms", text);
  }
  return std::chrono::nanoseconds{std::llround(ns)};
}

std::int64_t parse_bytes(std::string_view text) {
  static const std::map<std::string, double> units{
      {"", 1},         {"b", 1},        {"kb", 1e3},   {"mb", 1e6},   {"gb", 1e9},  {"kib", 0x1p10},
      {"mib", 0x1p20}, {"gib", 0x1p30}, {"k", 0x1p10}, {"m", 0x1p20}, {"g", 0x1p30}};
  const auto [number, unit] = number_and_unit(text);
  const auto scale = units.find(unit);
  if (!number || *number < 0 || scale == units.end() || *number * scale->second > 0x1p50) {
    expected("a size, such as 64MiB", text);
  }
  return std::llround(*number * scale->second);
}

double parse_fraction(std::string_view text) {
  const auto [number, unit] = number_and_unit(text);
  if (number && *number >= 0 && unit == "%") return *number / 100;
  if (number && *number >= 0 && *number < 1 && unit.empty()) return *number;
  expected("a percentage such as 3%, or a fraction below 1", text);
}

std::string format_duration(double ns) {
  if (std::isnan(ns)) return no_figure;
  const double size = std::abs(ns);
  if (size == 0) return "0";
  if (size < 999.5) return three_digits(ns) + " ns";
  if (size < 999.5e3) return three_digits(ns / 1e3) + " µs";
  if (size < 999.5e6) return three_digits(ns / 1e6) + " ms";
  return three_digits(ns / 1e9) + " s";
}

std::string format_bytes(double bytes) {
  if (std::isnan(bytes)) return no_figure;
  const double size = std::abs(bytes);
  if (size < 0x1p10) return fmt::format("{:.0f} B", bytes);
  if (size < 0x1p20) return three_digits(bytes / 0x1p10) + " KiB";
  if (size < 0x1p30) return three_digits(bytes / 0x1p20) + " MiB";
  return three_digits(bytes / 0x1p30) + " GiB";
}

std::string format_percent(double fraction) {
  if (std::isnan(fraction)) return no_figure;
  const double percent = fraction * 100;
  return fmt::format("{:.{}f}%", percent, percent != 0 && std::abs(percent) < 0.995 ? 2 : 1);
}

std::string format_count(std::int64_t count) {
  // Before version 11, fmt::group_digits takes no negative numbers.
  const auto bits = static_cast<std::uint64_t>(count);
  return fmt::format("{}{}", count < 0 ? "-" : "", fmt::group_digits(count < 0 ? -bits : bits));
}

std::string format_number(double value) {
  if (std::isnan(value)) return no_figure;
  const double size = std::abs(value);
  if (size >= 999.5 && size < 1e15) return format_count(std::llround(value));
  return fmt::format("{:.4g}", value);
}

}  // namespace stepbench
