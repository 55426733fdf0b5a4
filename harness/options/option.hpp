#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "stepbench/result/settings.hpp"

namespace stepbench {

/// What a user gave for an option: text from the command line or a config file, or Python's own
/// numbers and booleans. A list, or a flag that repeats, has several values.
using Given = std::vector<Value>;

/// How options of one type are read and shown.
template <class T>
struct OptionKind {
  const char* schema;             ///< JSON Schema of its value in a config file
  T (*read)(const Given& given);  ///< throws InputError
  Value (*show)(const T& value);  ///< as `read` takes it
};

namespace kinds {
extern const OptionKind<bool> on_switch;
extern const OptionKind<bool> off_switch;  ///< --no-NAME: given, it makes the member false
extern const OptionKind<std::int64_t> integer;
extern const OptionKind<std::optional<std::int64_t>> count_or_auto;
extern const OptionKind<std::int64_t> bytes;
extern const OptionKind<double> number;
extern const OptionKind<double> fraction;
extern const OptionKind<std::chrono::nanoseconds> time;  ///< a number from Python is in seconds
extern const OptionKind<std::string> text;
}  // namespace kinds

/// When an option appears in a result's `settings`.
enum class Recorded : std::uint8_t { if_changed, always, never };

/// How an option is presented to users.
struct OptionText {
  std::string
      name{};  ///< the flag without its dashes. With _ for -, the config key and Python keyword
  std::string value{};  ///< what it takes, for the help; empty for a switch
  std::string help{};
  Recorded recorded = Recorded::if_changed;
  bool repeats = false;
};

/// One option, bound to its member of an options struct, which must outlive it. Each such struct
/// has a function `options_of` that lists its options once. The command line, config files and
/// their schema, Python's keywords, a result's settings and the flags for worker processes all use
/// that.
struct Option : OptionText {
  const char* schema = nullptr;
  std::function<void(const Given&)> set{};
  std::function<std::optional<Value>()> get{};  ///< nothing while an optional member is empty
};

using Options = std::vector<Option>;

/// `member` is a T or a std::optional<T>.
template <class Member, class T>
Option option(Member& member, const OptionKind<T>& kind, OptionText text) {
  return {std::move(text), kind.schema,
          [&member, kind](const Given& given) { member = kind.read(given); },
          [&member, kind]() -> std::optional<Value> {
            if constexpr (std::is_same_v<Member, T>) {
              return kind.show(member);
            } else {
              return member ? std::optional{kind.show(*member)} : std::nullopt;
            }
          }};
}

/// The one value that was given, as text. Throws InputError for a list.
std::string single_text(const Given& given);

Options joined(std::initializer_list<Options> groups);

/// "trace_cap" for "trace-cap".
std::string key_of(std::string flag_name);

Settings settings_of(const Options& given, const Options& defaults);
std::vector<std::string> flags_of(const Options& given, const Options& defaults);

/// What a result records of an options struct.
template <class Struct>
Settings settings_of(Struct given) {
  Struct defaults;
  return settings_of(options_of(given), options_of(defaults));
}

/// The flags that give another process the same options.
template <class Struct>
std::vector<std::string> flags_of(Struct given) {
  Struct defaults;
  return flags_of(options_of(given), options_of(defaults));
}

}  // namespace stepbench
