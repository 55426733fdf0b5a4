#include "stepbench/tracers/formats/nsys/process.hpp"

#include <algorithm>

#include "stepbench/tracers/formats/damage.hpp"
#include "stepbench/tracers/formats/nsys/names.hpp"

namespace stepbench::formats::nsys {

Process::Process(std::int64_t key, TraceFile& file, const Database& database,
                 const Reading& reading)
    : pid_{std::to_string(low_id(key))}, file_{file}, database_{database}, builder_{file, reading} {
  file.source.format = "nsys";
}

NameId Process::intern(std::string_view text) {
  const auto is_plain = [](unsigned char letter) { return letter < 0x80; };
  if (text.size() <= max_name_bytes && std::ranges::all_of(text, is_plain))
    return builder_.intern(text);
  DamageSet damage;
  const NameId name = builder_.intern(sound_name(text, damage));
  for (const Damage kind : {Damage::invalid_utf8, Damage::long_name}) {
    if (damage.has(kind)) note_damage(file_, kind, 0);
  }
  return name;
}

NameId Process::string(std::int64_t id, bool of_call) {
  const auto [entry, added] = (of_call ? calls_ : strings_).try_emplace(id);
  if (added) {
    const std::string text = database_.string(id);
    entry->second = intern(text.empty() ? "unnamed" : of_call ? without_version(text) : text);
  }
  return entry->second;
}

std::optional<RawEvent> Process::timed(const Rows& row, Origin origin) {
  const Ns start_ns = row.integer(0);
  const Ns end_ns = row.integer(1);
  if (start_ns >= -max_time_ns && end_ns <= max_time_ns && start_ns <= end_ns &&
      end_ns - start_ns <= max_duration_ns && (start_ns != 0 || row.has(0)) &&
      (end_ns != 0 || row.has(1)))
    return RawEvent{.start_ns = start_ns, .end_ns = end_ns, .origin = origin};
  ++file_.trace.quality["untimed_events"];
  return std::nullopt;
}

LaneId Process::stream(std::int64_t device, std::int64_t id) {
  const auto [entry, added] = streams_.try_emplace({device, id});
  if (added) entry->second = builder_.lanes().id(std::to_string(device), std::to_string(id), true);
  return entry->second;
}

LaneId Process::thread(std::int64_t global_tid) {
  const auto [entry, added] = threads_.try_emplace(global_tid);
  if (added) entry->second = builder_.lanes().id(pid_, std::to_string(low_id(global_tid)));
  return entry->second;
}

std::optional<LaneId> Process::known_thread(std::int64_t global_tid) const {
  const auto found = threads_.find(global_tid);
  return found == threads_.end() ? std::nullopt : std::optional{found->second};
}

void Process::add(const RawEvent& event) {
  first_ns_ = std::min(first_ns_, event.start_ns);
  last_ns_ = std::max(last_ns_, event.end_ns);
  builder_.add(event);
}

void Process::add_within_others(RawEvent event) {
  event.start_ns = std::max(event.start_ns, first_ns_);
  event.end_ns = std::min(event.end_ns, last_ns_);
  if (event.start_ns < event.end_ns) builder_.add(event);
}

}  // namespace stepbench::formats::nsys
