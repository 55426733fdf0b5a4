#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stepbench/result/json/messages.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/parse_json.hpp"

namespace stepbench {
namespace {

using json::Json;

void expect(bool found, const char* what) {
  if (!found) throw InputError(fmt::format("expected {}", what));
}

// A class, so that the overloads can call each other in any order.
struct ValueReader {
  static void read(const Json& from, bool& value) {
    expect(from.is_boolean(), "true or false");
    value = from.get<bool>();
  }

  static void read(const Json& from, double& value) {
    expect(from.is_number() || from.is_null(), "a number");
    value = from.is_null() ? std::nan("") : from.get<double>();
  }

  static void read(const Json& from, std::string& value) {
    expect(from.is_string(), "text");
    value = from.get<std::string>();
  }

  static void read(const Json& from, Category& value) {
    const auto category = from.is_string() ? category_named(from.get<std::string>()) : std::nullopt;
    expect(category.has_value(), "the name of a ledger row");
    value = *category;
  }

  static void read(const Json& from, stats::Interval& value) {
    expect(from.is_array() && from.size() == 2, "[low, high]");
    read(from[0], value.low);
    read(from[1], value.high);
  }

  static void read(const Json& from, Value& value) {
    if (from.is_boolean()) return read(from, value.emplace<bool>());
    if (from.is_number_integer()) return read(from, value.emplace<std::int64_t>());
    if (from.is_string()) return read(from, value.emplace<std::string>());
    read(from, value.emplace<double>());
  }

  template <class T>
  static void read(const Json& from, std::optional<T>& value) {
    value.reset();
    if (!from.is_null()) read(from, value.emplace());
  }

  template <class T>
  static void read(const Json& from, std::vector<T>& values) {
    expect(from.is_array(), "a list");
    values.clear();
    for (const Json& element : from) read(element, values.emplace_back());
  }

  template <class T>
  static void read(const Json& from, std::map<std::string, T>& values) {
    expect(from.is_object(), "an object");
    for (const auto& item : from.items()) member(from, item.key(), values[item.key()]);
  }

  template <class T>
  static void read(const Json& from, PerRow<T>& values) {
    expect(from.is_object(), "an object");
    for (const Category row : ledger_rows) member(from, std::string{name_of(row)}, values[row]);
  }

  template <class T>
  static void read(const Json& from, T& value) {
    if constexpr (std::is_integral_v<T>) {
      expect(from.is_number() && std::abs(from.get<double>()) < 0x1p62, "a whole number");
      value = from.get<T>();
    } else {
      expect(from.is_object(), "an object");
      for_each_field<T>([&](const char* key, auto field, auto) {
        if (!is_void_figure(value, field)) member(from, key, value.*field);
      });
    }
  }

  template <class T>
  static void member(const Json& object, const std::string& key, T& value) {
    const auto found = object.find(key);
    if (found == object.end()) return;
    try {
      read(*found, value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", key, error.what()));
    }
  }
};

// Release 0.1 saved no breakdown.
void add_missing_breakdowns(Result& result) {
  if (!has_breakdown(result)) derive_breakdown(result);
  std::ranges::for_each(result.arms, add_missing_breakdowns);
  std::ranges::for_each(result.ranks, add_missing_breakdowns);
}

}  // namespace

Result result_from_json(std::string_view text) {
  const Json document = json::parse(text);
  expect(document.is_object() && document.contains("format") && document.contains("samples_ns"),
         "a stepbench result, with `format` and `samples_ns`");
  if (document["format"] != result_format) {
    throw InputError(fmt::format("the result has format {}, and this stepbench reads format {}",
                                 document["format"].dump(), result_format));
  }
  Result result;
  ValueReader::read(document, result);
  for (const double sample : result.samples_ns) expect(sample >= 0, "samples_ns to hold times");
  expect(result.calls_per_sample >= 1, "calls_per_sample to be 1 or more");
  add_missing_breakdowns(result);
  return result;
}

template <class Message>
Message read_message(std::string_view text) {
  Message message;
  ValueReader::read(json::parse(text), message);
  return message;
}
template Round read_message(std::string_view);
template RoundTask read_message(std::string_view);
template Probe read_message(std::string_view);
template Pace read_message(std::string_view);

}  // namespace stepbench
