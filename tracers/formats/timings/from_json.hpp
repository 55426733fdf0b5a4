#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/parse_json.hpp"
#include "stepbench/tracers/formats/timings_file.hpp"

// What the readers of timings in JSON share.
namespace stepbench::timings {

[[gnu::visibility("hidden")]] inline json::Json parse_document(std::string_view text) {
  return json::parse(text);
}

/// Makes a `Reader::read_timings` of a function that takes a parsed document. A missing member or a
/// value of the wrong type becomes an InputError.
template <auto read_document, auto parse = parse_document>
std::vector<Timings> from_json(std::string_view text, const TimingsOptions& options) {
  try {
    return read_document(parse(text), options);
  } catch (const json::Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError("unexpected JSON: " + std::string{message.substr(message.find(' ') + 1)});
  }
}

/// A JSON list of numbers, in nanoseconds. Hidden, since its symbol names a third-party type.
[[gnu::visibility("hidden")]] inline std::vector<double> times_of(const json::Json& numbers,
                                                                  double ns_per_unit) {
  auto times = numbers.get<std::vector<double>>();
  for (double& time : times) time *= ns_per_unit;
  return times;
}

}  // namespace stepbench::timings
