#include "stepbench/tracers/formats/chrome_header.hpp"

#include <algorithm>
#include <array>

namespace stepbench::formats {

bool ChromeHeader::is_key(std::string_view key) {
  constexpr std::array keys{"traceEvents", "baseTimeNanoseconds", "distributedInfo",
                            "traceName",   "displayTimeUnit",     "deviceProperties",
                            "otherData",   "viztracer_metadata",  "ExtraInfo"};
  return std::ranges::find(keys, key) != keys.end();
}

bool ChromeHeader::read(std::string_view key, JsonCursor& cursor) {
  const char opener = cursor.peek();
  if (key == "deviceProperties" && opener == '[') return read_devices(cursor);
  if ((key == "ERROR" || key == "WARNING") && opener == '[')
    return read_log(key == "ERROR", cursor);
  if ((key == "distributedInfo" || key == "viztracer_metadata") && opener == '{') {
    return cursor.object([&](std::string_view name) {
      JsonText text;
      if (!cursor.value(text)) return false;
      if (name == "rank") file_.source.rank = scaled_integer(text.raw);
      if (name == "world_size") file_.source.world_size = scaled_integer(text.raw);
      if (name == "overflow" && text.raw == "true")
        note_loss(file_, "VizTracer's buffer overflowed, and its earliest events are lost");
      return true;
    });
  }
  JsonText text;
  if (!cursor.value(text) || (cursor.peek() != ',' && cursor.peek() != '}')) return false;
  if (key == "baseTimeNanoseconds") base_ns_ = scaled_integer(text.raw).value_or(0);
  return true;
}

bool ChromeHeader::read_devices(JsonCursor& cursor) {
  const auto read_property = [&](std::string_view name) {
    JsonText text;
    DamageSet ignored;
    if (!cursor.value(text)) return false;
    if (name == "name" && file_.source.device.empty())
      file_.source.device = sound_name(unescape(text), ignored);
    return true;
  };
  return cursor.array(
      [&] { return cursor.peek() == '{' ? cursor.object(read_property) : cursor.skip_value(); });
}

// Kineto's log may quote the recorder's settings and paths, so its words are not passed on.
bool ChromeHeader::read_log(bool errors, JsonCursor& cursor) {
  return cursor.array([&] {
    JsonText line;
    if (!cursor.value(line, JsonCursor::Place::array)) return false;
    const Rule* rule = rules_.find(Subject::message, line.raw);
    if (rule != nullptr && rule->is == Is::loss) {
      note_loss(file_, std::string{"the profiler failed or lost events, as it says under "} +
                           (errors ? "ERROR" : "WARNING") + " in the file");
    }
    return true;
  });
}

}  // namespace stepbench::formats
