#include <fmt/format.h>

#include "stepbench/support/csv.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"
#include "stepbench/tracers/formats/timings/from_table.hpp"
#include "stepbench/tracers/formats/timings/headings.hpp"
#include "stepbench/tracers/formats/timings/keyed_table.hpp"
#include "stepbench/tracers/formats/timings/records.hpp"

namespace stepbench::formats {
namespace {

// Nested keys are joined with dots. A list is no single value, and is left out.
void add_members(const json::Json& object, const std::string& prefix, timings::KeyedTable& table) {
  for (const auto& [key, value] : object.items()) {
    if (value.is_object() && !timings::names_an_outcome(key)) {
      add_members(value, prefix + key + ".", table);
    } else if (!value.is_array() && !value.is_null()) {
      table.add(prefix + key, timings::text_of(value));
    }
  }
}

std::vector<Timings> read_json_lines(std::string_view text, const TimingsOptions& options) {
  timings::KeyedTable table;
  std::vector<std::string> notes;
  std::size_t others = 0;
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::string_view record = trim(take_line(text));
    if (!record.starts_with('{')) {
      others += record.empty() ? 0 : 1;
      continue;
    }
    table.start_row(line);
    try {
      add_members(json::parse(record), "", table);
    } catch (const InputError& error) {
      if (!trim(text).empty()) throw InputError(fmt::format("line {}: {}", line, error.what()));
      notes.push_back(fmt::format("the last line, {}, is cut short and left out", line));
    }
  }
  if (others > 0) notes.push_back(fmt::format("lines skipped, as not JSON objects: {}", others));
  std::vector<Timings> all = from_table(std::move(table).take(options.column), options);
  for (Timings& series : all) series.notes.insert(series.notes.end(), notes.begin(), notes.end());
  return all;
}

std::vector<Timings> read_record_list(const json::Json& list, const TimingsOptions& options) {
  timings::KeyedTable table;
  std::size_t number = 0;
  for (const json::Json& record : list) {
    table.start_row(++number);
    if (!record.is_object()) throw InputError(fmt::format("item {} is not an object", number));
    add_members(record, "", table);
  }
  return from_table(std::move(table).take(options.column), options);
}

// Other lists of objects lie in folders of runs too, so one of the first keys must name a time.
bool is_record_list(std::string_view start) {
  if (json::opener(start) != '[' || json::opener(start.substr(start.find('[') + 1)) != '{')
    return false;
  const std::vector<std::string> pieces = split(start.substr(0, 2048), '"');
  for (std::size_t i = 1; i + 1 < pieces.size(); i += 2) {
    if (pieces[i + 1].starts_with(':') && timings::names_a_time(pieces[i])) return true;
  }
  return false;
}

std::vector<Timings> read_trtexec(const json::Json& queries, const TimingsOptions& options) {
  if (queries.at(0).contains("count")) {
    throw InputError(
        "this is trtexec's --exportProfile, which has each layer's average. The queries' times "
        "come from --exportTimes");
  }
  TimingsOptions own = options;
  if (own.column.empty()) own.column = "latencyMs";
  return read_record_list(queries, own);
}

bool is_from_trtexec(std::string_view start) {
  const auto has = [&](std::string_view key) {
    return start.substr(0, 2048).find(key) != std::string_view::npos;
  };
  return json::opener(start) == '[' && ((has("\"latencyMs\"") && has("\"computeMs\"")) ||
                                        (has("\"averageMs\"") && has("\"count\"")));
}

}  // namespace

Reader json_lines_reader() {
  return {.kind = FileKind::timings,
          .description = "JSON Lines",
          .recognises = timings::is_json_lines,
          .read_timings = read_json_lines};
}

Reader record_list_reader() {
  return {.kind = FileKind::timings,
          .description = "a JSON list of records",
          .recognises = is_record_list,
          .read_timings = timings::from_json<read_record_list>};
}

Reader trtexec_reader() {
  return {.kind = FileKind::timings,
          .description = "trtexec's JSON",
          .recognises = is_from_trtexec,
          .read_timings = timings::from_json<read_trtexec>};
}

}  // namespace stepbench::formats
