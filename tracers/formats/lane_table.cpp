#include "stepbench/tracers/formats/lane_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {

std::optional<std::int64_t> number_in(std::string_view text) {
  const std::size_t at = std::min(text.find_first_of("-0123456789"), text.size());
  std::int64_t number = 0;
  const auto read = std::from_chars(text.data() + at, text.data() + text.size(), number);
  return read.ec == std::errc{} ? std::optional{number} : std::nullopt;
}

LaneId LaneTable::id(std::string_view process, std::string_view thread, bool stream) {
  for (const LaneId id : recent_) {
    if (id == lanes_.size()) break;
    const Lane& lane = lanes_[id];
    if (lane.stream == stream && lane.thread == thread && lane.process == process) return id;
  }
  key_.assign(process).append(1, stream ? '\1' : '\0').append(thread);
  const auto [entry, added] = ids_.try_emplace(key_, lanes_.size());
  if (added) {
    if (lanes_.size() == max_lanes) {
      throw BadTrace(fmt::format("it has more than the limit of {} threads", max_lanes));
    }
    lanes_.push_back({std::string{process}, std::string{thread}, stream});
  }
  std::shift_right(recent_.begin(), recent_.end(), 1);
  return recent_.front() = entry->second;
}

void LaneTable::name_process(std::string_view process, std::string_view name) {
  process_names_[std::string{process}] = name;
}

void LaneTable::name_thread(std::string_view process, std::string_view thread,
                            std::string_view name) {
  thread_names_[{std::string{process}, std::string{thread}}] = name;
}

std::string_view LaneTable::process_of(const Lane& lane) const {
  const auto named = process_names_.find(lane.process);
  return named == process_names_.end() || named->second.empty() ? lane.process : named->second;
}

std::string_view LaneTable::thread_of(const Lane& lane) const {
  const auto named = thread_names_.find({lane.process, lane.thread});
  return named == thread_names_.end() || named->second.empty() ? lane.thread : named->second;
}

void LaneTable::classify(const Rules& rules) {
  for (Lane& lane : lanes_) {
    lane.meaning = lane_meaning(process_of(lane), thread_of(lane), rules);
    const bool dropped =
        lane.meaning.kind == LaneKind::ignored &&
        (rules.is_users(lane.meaning.process_rule) || rules.is_users(lane.meaning.thread_rule));
    if (lane.stream && !dropped)
      lane.meaning = {.kind = LaneKind::stream, .device = lane.process, .stream = lane.thread};
  }
}

void LaneTable::make_tracks(Trace& trace) {
  std::map<std::string_view, LaneKind> best_of_device;
  for (const Lane& lane : lanes_) {
    LaneKind& best = best_of_device[lane.meaning.device];
    if (lane.events > 0) best = std::max(best, lane.meaning.kind);
  }
  for (Lane& lane : lanes_) {
    const LaneMeaning& meaning = lane.meaning;
    if (lane.events == 0) continue;
    if (meaning.kind <= LaneKind::pipeline) {
      const std::string_view process = process_of(lane);
      const std::string owner = process.starts_with('/') ? fmt::format("{}, ", process) : "";
      const std::string_view thread = thread_of(lane);
      lane.track = trace.add_track(
          {thread == lane.thread ? fmt::format("{}thread {}", owner, thread) : std::string{thread},
           meaning.kind == LaneKind::host ? TrackRole::worker : TrackRole::background,
           number_in(lane.thread).value_or(0)});
    } else if (lane.on_device() && (meaning.kind == best_of_device[meaning.device] ||
                                    meaning.kind == LaneKind::device_copies)) {
      const std::int64_t stream = number_in(meaning.stream).value_or(0);
      const std::string_view number = meaning.device.substr(meaning.device.rfind(':') + 1);
      const auto device = std::clamp<std::int64_t>(number_in(number).value_or(0), 0, 1 << 30);
      const bool unnamed = meaning.stream == lane.thread;
      lane.track =
          trace.add_track({unnamed ? fmt::format("stream {}", stream) : std::string{meaning.stream},
                           TrackRole::device, stream, static_cast<std::int32_t>(device)});
    }
  }
}

}  // namespace stepbench::formats
