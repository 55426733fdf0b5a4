#include <fmt/format.h>

#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"

namespace stepbench::formats {
namespace {

using json::Json;

// A member that is missing or null leaves `value` as it is.
template <class T>
void read_member(const Json& object, const char* key, T& value) {
  if (const auto found = object.find(key); found != object.end() && !found->is_null()) {
    found->get_to(value);
  }
}

template <class T>
void read_member(const Json& object, const char* key, std::optional<T>& value) {
  if (!object.value(key, Json{}).is_null()) read_member(object, key, value.emplace());
}

Machine machine_in(const Json& object) {
  Machine machine;
  for_each_field<Machine>(
      [&](const char* key, auto member, auto) { read_member(object, key, machine.*member); });
  return machine;
}

std::string error_in(const Json& run) {
  if (run.value("complete", true)) return {};
  const std::string error = run.value("error", "");
  return error.empty() ? "interrupted" : error;
}

Timings series_in(const Json& run) {
  Timings series{.error = error_in(run)};
  read_member(run, "name", series.name);
  read_member(run, "notes", series.notes);
  if (const Json machine = run.value("machine", Json{}); machine.is_object()) {
    series.machine = machine_in(machine);
  }
  // The warm-up's samples belong to the series only if, like the others, each is one call.
  const Json warmup = run.value("warmup", Json::object());
  if (run.value("calls_per_sample", 1.0) == 1 && warmup.value("stride", 1.0) == 1) {
    read_member(warmup, "samples_ns", series.times_ns);
  }
  for (const Json& sample : run.at("samples_ns")) series.times_ns.push_back(sample.get<double>());
  return series;
}

std::vector<Timings> read_saved_result(const Json& document, const TimingsOptions& /*options*/) {
  if (document.at("format") != 1) {
    throw InputError(fmt::format("the result has format {}, and this stepbench reads format 1",
                                 document.at("format").dump()));
  }
  std::vector<Timings> all;
  for (const Json& arm : document.value("arms", Json::array())) all.push_back(series_in(arm));
  if (all.empty()) all.push_back(series_in(document));
  for (Timings& series : all) {
    if (series.error.empty()) series.error = error_in(document);
  }
  return all;
}

}  // namespace

Reader saved_result_reader() {
  return {
      .kind = FileKind::result,
      .description = "a result",
      .recognises = [](std::string_view start) { return json::has_member(start, "samples_ns"); },
      .read_timings = timings::from_json<read_saved_result>};
}

}  // namespace stepbench::formats
