#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "stepbench/support/csv.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"
#include "stepbench/tracers/formats/timings/records.hpp"

namespace stepbench::formats {
namespace {

constexpr std::string_view llama_header = "build_commit,";

// JSON, JSON Lines and CSV hold the same tests.
json::Json parse_llama_tests(std::string_view text) {
  if (json::opener(text) == '[') return json::parse(text);
  if (json::opener(text) != '{') return timings::records_of_csv(text, llama_header);
  if (!timings::is_json_lines(text)) return json::Json::array({json::parse(text)});
  json::Json tests = json::Json::array();
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (line.starts_with('{')) tests.push_back(json::parse(line));
  }
  return tests;
}

bool is_llama_setting(std::string_view key) {
  for (const std::string_view other : {"avg_", "stddev_", "samples_", "build_", "test_time",
                                       "n_prompt", "n_gen", "n_depth", "model_size", "model_n_"}) {
    if (key.starts_with(other)) return false;
  }
  return true;
}

// The settings that tell the tests of one file apart.
std::set<std::string> varied_settings(const json::Json& tests) {
  std::set<std::string> keys;
  for (const json::Json& test : tests) {
    for (const auto& [key, value] : test.items()) {
      if (is_llama_setting(key) && value != tests.front().value(key, json::Json{}))
        keys.insert(key);
    }
  }
  return keys;
}

// As llama-bench names it: pp512, tg128, pp512+tg128 @ d1024.
std::string name_of_test(const json::Json& test, const std::set<std::string>& varied) {
  std::string name;
  for (const auto& [key, prefix] :
       {std::pair{"n_prompt", "pp"}, {"n_gen", "tg"}, {"n_depth", " @ d"}}) {
    const double tokens = timings::number_of(test.value(key, json::Json(0)));
    if (tokens > 0)
      name += fmt::format("{}{}{}", name.empty() || *prefix == ' ' ? "" : "+", prefix, tokens);
  }
  for (const std::string& key : varied) {
    const std::string value = timings::text_of(test.value(key, json::Json{}));
    name +=
        fmt::format(" {}={}", key,
                    key == "model_filename" ? value.substr(value.find_last_of("/\\") + 1) : value);
  }
  return name;
}

std::vector<Timings> read_llama_bench(const json::Json& tests, const TimingsOptions& options) {
  if (!options.column.empty() && options.column != "avg_ns" && options.column != "samples_ns")
    throw InputError("the times of llama-bench are avg_ns and samples_ns; leave out --column");
  const double unit = options.ns_per_unit.value_or(1);
  const std::set<std::string> varied = varied_settings(tests);
  std::vector<Timings> all;
  std::unordered_map<std::string, std::size_t> places;
  for (const json::Json& test : tests) {
    const auto [place, added] = places.try_emplace(name_of_test(test, varied), all.size());
    if (added) all.push_back({.name = place->first});
    Timings& series = all[place->second];
    if (test.contains("samples_ns")) {
      for (const double time : timings::times_of(test.at("samples_ns"), unit))
        series.times_ns.push_back(time);
    } else {
      series.times_ns.push_back(timings::number_of(test.at("avg_ns")) * unit);
      series.notes = {"the file has only each test's mean; -o json keeps every repetition"};
    }
  }
  return all;
}

}  // namespace

Reader llama_bench_reader() {
  return {.kind = FileKind::timings,
          .description = "llama-bench's results",
          .recognises =
              [](std::string_view start) {
                const auto has = [first = start.substr(0, 4096)](std::string_view word) {
                  return first.find(word) != std::string_view::npos;
                };
                return json::opener(start) == '\0'
                           ? has("avg_ns") && timings::has_header(start, llama_header)
                           : has("\"avg_ns\"") && has("\"n_prompt\"");
              },
          .read_timings = timings::from_json<read_llama_bench, parse_llama_tests>};
}

}  // namespace stepbench::formats
