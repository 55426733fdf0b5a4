#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <array>
#include "stepbench/tracers/formats/link_collector.hpp"
#include "stepbench/tracers/formats/rules/classify.hpp"

namespace stepbench::formats {

/// The first number in the text: 7 in "stream 7", 0 in "/device:GPU:0".
std::optional<std::int64_t> number_in(std::string_view text);

/// A thread or a stream, by the ids that a file gives it.
struct Lane {
  std::string process, thread;
  bool stream = false;  ///< its events' categories say that it is one
  Ns first_ns = 0;
  std::int64_t events = 0;
  LaneMeaning meaning{};           ///< from `classify`
  std::optional<TrackId> track{};  ///< from `make_tracks`; empty if its events are left out

  bool on_device() const { return meaning.kind > LaneKind::ignored; }
};

/// A file's lanes and their names, which may come after their events.
class LaneTable {
 public:
  /// A file may use one pair of ids for a thread and for a stream, so `stream` is part of the key.
  LaneId id(std::string_view process, std::string_view thread, bool stream = false);
  void name_process(std::string_view process, std::string_view name);
  void name_thread(std::string_view process, std::string_view thread, std::string_view name);

  /// Its name, or its id if it has none.
  std::string_view process_of(const Lane& lane) const;
  std::string_view thread_of(const Lane& lane) const;

  /// Sets each lane's meaning, which is valid until a lane or a name is added.
  void classify(const Rules& rules);
  /// Gives a track to each lane whose events are to be read.
  void make_tracks(Trace& trace);

  Lane& operator[](LaneId id) { return lanes_[id]; }
  const Lane& operator[](LaneId id) const { return lanes_[id]; }
  const std::vector<Lane>& all() const { return lanes_; }

 private:
  std::vector<Lane> lanes_;
  std::unordered_map<std::string, LaneId> ids_;
  std::string key_;
  std::array<LaneId, 4> recent_{};
  std::map<std::string, std::string, std::less<>> process_names_;
  std::map<std::pair<std::string, std::string>, std::string> thread_names_;
};

}  // namespace stepbench::formats
