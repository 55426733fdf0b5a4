#include <algorithm>
#include <map>

#include "stepbench/report/html/layout.hpp"
#include "stepbench/report/html/packer.hpp"
#include "stepbench/report/html/page_data.hpp"
#include "stepbench/report/html/timeline_path.hpp"

namespace stepbench::html {
namespace {

// Written column by column, because similar values compress better together.
void write_lanes(JsonWriter& json, Packer& packer, const Layout& layout, Ns origin) {
  json.key("lanes").begin_array();
  for (const Lane& lane : layout.lanes) {
    const bool valued =
        std::ranges::any_of(lane.slices, [](const Slice& slice) { return slice.value != 0; });
    json.begin_object().key("track").integer(lane.track).key("holds").string(lane.holds);
    json.key("count").integer(std::ssize(lane.slices)).key("valued").boolean(valued).end();
    Ns last_end = origin;
    for (const Slice& slice : lane.slices) {
      packer.add(slice.start_ns - last_end);
      last_end = slice.end_ns;
    }
    for (const Slice& slice : lane.slices) packer.add(slice.end_ns - slice.start_ns);
    for (const Slice& slice : lane.slices) packer.add(slice.type);
    if (!valued) continue;
    for (const Slice& slice : lane.slices) packer.add(slice.value);
  }
  json.end();
}

void write_arrows(JsonWriter& json, Packer& packer, std::span<const Arrow> arrows, Ns origin) {
  json.key("arrows").integer(std::ssize(arrows));
  Ns last = origin;
  for (const Arrow& arrow : arrows) {
    packer.add(arrow.from_ns - last);
    last = arrow.from_ns;
  }
  for (const Arrow& arrow : arrows) packer.add(arrow.to_ns - arrow.from_ns);
  for (const Arrow& arrow : arrows) packer.add(arrow.from_lane);
  for (const Arrow& arrow : arrows) packer.add(arrow.to_lane);
}

void write_counters(JsonWriter& json, Packer& packer, const Trace& trace,
                    std::span<const Window> windows, Ns origin) {
  std::map<NameId, std::vector<CounterSample>> counters;
  for (const CounterSample& sample : trace.counters) {
    if (touches(windows, sample.time_ns, sample.time_ns)) counters[sample.name].push_back(sample);
  }
  json.key("counters").begin_array();
  for (auto& [name, samples] : counters) {
    std::ranges::stable_sort(samples, {}, &CounterSample::time_ns);
    json.begin_object().key("name").string(trace.names[name]).key("values").begin_array();
    Ns last = origin;
    for (const CounterSample& sample : samples) {
      json.number(sample.value);
      packer.add(sample.time_ns - last);
      last = sample.time_ns;
    }
    json.end().end();
  }
  json.end();
}

}  // namespace

void write_timeline(JsonWriter& json, const Trace& trace, const Window& extent,
                    std::span<const Window> windows) {
  const Ns origin = extent.start_ns;
  const Layout layout = lay_out(trace, windows);
  json.begin_object().key("length_ns").integer(extent.end_ns - origin);
  json.key("events").integer(std::ssize(trace.events)).key("events_kept").integer(layout.events);
  json.key("steps").integer(std::ssize(trace.steps)).key("steps_kept").integer(layout.steps);
  json.key("too_deep").integer(layout.too_deep);
  if (const Step* step = typical_step(trace)) {
    json.key("typical").begin_array();
    json.integer(step->start_ns - origin).integer(step->end_ns - origin).end();
  }
  json.key("windows").begin_array();
  for (const Window& window : windows) {
    json.begin_array().integer(window.start_ns - origin).integer(window.end_ns + 1 - origin).end();
  }
  json.end().key("tracks").begin_array();
  for (const Track& track : trace.tracks) {
    json.begin_object().key("name").string(track.name).key("role").string(name_of(track.role));
    json.key("device").integer(track.device).end();
  }
  json.end().key("path").begin_array();
  for (const PathLeg& leg : path_on_timeline(trace)) {
    if (!touches(windows, leg.start_ns, leg.end_ns)) continue;
    json.begin_array()
        .integer(leg.track)
        .integer(leg.start_ns - origin)
        .integer(leg.end_ns - origin)
        .end();
  }
  json.end().key("types").begin_array();
  for (const SliceType& type : layout.types) {
    json.begin_array().string(type.name).string(name_of(type.category)).string(type.kind).end();
  }
  json.end();

  Packer packer;
  write_lanes(json, packer, layout, origin);
  write_arrows(json, packer, layout.arrows, origin);
  write_counters(json, packer, trace, windows, origin);
  json.key("packed").raw('"' + packer.text() + '"').end();
}

}  // namespace stepbench::html
