#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"
#include "stepbench/tracers/formats/timings/records.hpp"

namespace stepbench::formats {
namespace {

// asv writes null for a benchmark that failed, and NaN for one that was skipped.
json::Json parse_asv(std::string_view text) { return json::parse(text, json::NotFinite::text); }

// The file has no units. asv goes by the name: time_, timeraw_, mem_, peakmem_ or track_.
bool is_timing_benchmark(const std::string& name) {
  return lower_case(name.substr(name.rfind('.') + 1)).starts_with("time");
}

// A benchmark's result, params and samples by name. Version 2 keeps them as a row.
json::Json fields_of_benchmark(const json::Json& entry, const json::Json& document) {
  if (entry.is_object()) return entry;
  if (!entry.is_array() || !document.contains("result_columns")) return {{"result", entry}};
  json::Json fields{{"result", nullptr}};
  for (std::size_t i = 0; i < entry.size(); ++i)
    fields[document.at("result_columns").at(i).get<std::string>()] = entry[i];
  return fields;
}

// "(8, 'relu')" for the combination of this number. The last parameter varies fastest.
std::string combination_text(const json::Json& params, std::size_t number) {
  std::vector<std::string> values(params.size());
  for (std::size_t i = params.size(); i-- > 0;) {
    const json::Json& choices = params.at(i);
    if (choices.empty()) throw InputError("a parameter has no values");
    values[i] = timings::text_of(choices.at(number % choices.size()));
    number /= choices.size();
  }
  return values.empty() ? "" : "(" + join(values, ", ") + ")";
}

std::size_t combinations_in(const json::Json& params) {
  constexpr std::size_t most = 100'000;
  std::size_t count = 1;
  for (const json::Json& choices : params) {
    count *= choices.size();
    if (count > most) throw InputError("a benchmark has more than 100,000 combinations");
  }
  return count;
}

void add_benchmark(const std::string& name, json::Json fields, double unit,
                   std::vector<Timings>& all) {
  const json::Json params = fields["params"];
  json::Json& results = fields["result"];
  json::Json& samples = fields["samples"];
  if (!results.is_array()) {
    results = std::vector(results.is_null() ? combinations_in(params) : 1, results);
    samples = json::Json::array({samples});
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].is_string()) continue;
    Timings& series = all.emplace_back(Timings{.name = name + combination_text(params, i)});
    if (results[i].is_null()) {
      series.error = "asv recorded a failure";
      series.failed = 1;
    } else if (i < samples.size() && samples[i].is_array() && !samples[i].empty()) {
      series.times_ns = timings::times_of(samples[i], unit);
      series.notes = {"each sample is the mean of a loop of calls, not a single step"};
    } else {
      series.times_ns = {results[i].get<double>() * unit};
      series.notes = {"the file has only the median; asv run --record-samples keeps every sample"};
    }
  }
}

std::vector<Timings> read_asv(const json::Json& document, const TimingsOptions& options) {
  std::vector<Timings> all;
  for (const auto& [name, entry] : document.at("results").items()) {
    if (!is_timing_benchmark(name)) continue;
    add_benchmark(name, fields_of_benchmark(entry, document), options.ns_per_unit.value_or(1e9),
                  all);
  }
  return all;
}

}  // namespace

Reader asv_reader() {
  return {.kind = FileKind::timings,
          .description = "asv's results",
          .recognises =
              [](std::string_view start) {
                // In version 1 the results, which may be long, come first.
                const std::size_t key = start.find("\"results\"");
                return key != std::string_view::npos && json::has_member(start, "results") &&
                       json::opener(start.substr(start.find(':', key) + 1)) == '{';
              },
          .read_timings = timings::from_json<read_asv, parse_asv>};
}

}  // namespace stepbench::formats
