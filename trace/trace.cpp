#include "stepbench/trace/trace.hpp"

#include <algorithm>
#include <array>

namespace stepbench {

OsUsage& OsUsage::operator+=(const OsUsage& other) {
  for_each_field<OsUsage>([&](const char*, auto member, auto) { this->*member += other.*member; });
  return *this;
}

const OpDetail* Trace::detail_of(const Event& event) const {
  return event.detail == no_detail ? nullptr : &details[event.detail - 1];
}

TrackId Trace::add_track(Track track) {
  tracks.push_back(std::move(track));
  return static_cast<TrackId>(tracks.size() - 1);
}

TrackId Trace::thread_track(std::int64_t id) {
  const auto found = std::ranges::find_if(tracks, [&](const Track& track) {
    return track.id == id && track.role != TrackRole::device;
  });
  if (found != tracks.end()) return static_cast<TrackId>(found - tracks.begin());
  return add_track({.name = "thread " + std::to_string(id), .id = id});
}

std::string_view name_of(TrackRole role) {
  return std::array{"step", "worker", "background", "device"}.at(static_cast<std::size_t>(role));
}

std::string_view name_of(EventKind kind) {
  return std::array{"span", "kernel", "copy", "memset", "off_cpu"}.at(
      static_cast<std::size_t>(kind));
}

std::string_view name_of(LinkKind kind) {
  return std::array{"launch",      "backward",    "producer",   "flow",
                    "stream_wait", "stream_sync", "device_sync"}
      .at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Phase phase) {
  return std::array{"warmup", "measured", "traced"}.at(static_cast<std::size_t>(phase));
}

}  // namespace stepbench
