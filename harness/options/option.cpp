#include "stepbench/harness/options/option.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <variant>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// A value of the right type as it is, and any other by its text.
template <class T, T (*Parse)(std::string_view)>
T typed_or_parsed(const Given& given) {
  const T* typed = given.size() == 1 ? std::get_if<T>(given.data()) : nullptr;
  return typed != nullptr ? *typed : Parse(single_text(given));
}

template <class T>
Value as_it_is(const T& value) {
  return value;
}

bool read_negated(const Given& given) { return !typed_or_parsed<bool, parse_boolean>(given); }
Value show_negated(const bool& value) { return !value; }

std::optional<std::int64_t> read_count(const Given& given) {
  if (lower_case(trim(single_text(given))) == "auto") return std::nullopt;
  return kinds::integer.read(given);
}

Value show_count(const std::optional<std::int64_t>& count) {
  return count ? Value{*count} : Value{"auto"};
}

// These two are checked as text, whatever their type: a negative size or a bare 5 is refused.
std::int64_t read_bytes(const Given& given) { return parse_bytes(single_text(given)); }
double read_fraction(const Given& given) { return parse_fraction(single_text(given)); }

std::chrono::nanoseconds read_time(const Given& given) {
  const std::string text = single_text(given);
  return parse_duration(std::holds_alternative<std::string>(given.front()) ? text : text + "s");
}

Value show_time(const std::chrono::nanoseconds& time) {
  return fmt::format("{}s", std::chrono::duration<double>{time}.count());
}

}  // namespace

namespace kinds {
constexpr OptionKind<bool> on_switch{R"({"type": "boolean"})", typed_or_parsed<bool, parse_boolean>,
                                     as_it_is<bool>};
constexpr OptionKind<bool> off_switch{on_switch.schema, read_negated, show_negated};
constexpr OptionKind<std::int64_t> integer{
    R"({"type": "integer"})", typed_or_parsed<std::int64_t, parse_integer>, as_it_is<std::int64_t>};
constexpr OptionKind<std::optional<std::int64_t>> count_or_auto{
    R"({"anyOf": [{"type": "integer", "minimum": 0}, {"const": "auto"}]})", read_count, show_count};
constexpr OptionKind<std::int64_t> bytes{R"({"type": ["string", "integer"]})", read_bytes,
                                         as_it_is<std::int64_t>};
constexpr OptionKind<double> number{R"({"type": "number"})", typed_or_parsed<double, parse_number>,
                                    as_it_is<double>};
constexpr OptionKind<double> fraction{R"({"type": ["string", "number"]})", read_fraction,
                                      as_it_is<double>};
constexpr OptionKind<std::chrono::nanoseconds> time{R"({"type": "string"})", read_time, show_time};
constexpr OptionKind<std::string> text{R"({"type": "string"})", single_text, as_it_is<std::string>};
}  // namespace kinds

std::string single_text(const Given& given) {
  if (given.size() != 1) throw InputError(fmt::format("expected one value, got {}", given.size()));
  return to_text(given.front());
}

Options joined(std::initializer_list<Options> groups) {
  Options options;
  for (const Options& group : groups) options.insert(options.end(), group.begin(), group.end());
  return options;
}

std::string key_of(std::string flag_name) {
  std::ranges::replace(flag_name, '-', '_');
  return flag_name;
}

Settings settings_of(const Options& given, const Options& defaults) {
  Settings settings;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::optional<Value> value = given[i].get();
    if (!value || given[i].recorded == Recorded::never) continue;
    if (given[i].recorded == Recorded::always || value != defaults[i].get()) {
      settings[key_of(given[i].name)] = *value;
    }
  }
  return settings;
}

std::vector<std::string> flags_of(const Options& given, const Options& defaults) {
  std::vector<std::string> flags;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::optional<Value> value = given[i].get();
    if (!value || value == defaults[i].get()) continue;
    flags.push_back("--" + given[i].name + (given[i].value.empty() ? "" : "=" + to_text(*value)));
  }
  return flags;
}

}  // namespace stepbench
