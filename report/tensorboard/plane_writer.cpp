#include "stepbench/report/tensorboard/plane_writer.hpp"

#include <algorithm>
#include <limits>
#include <ostream>
#include <protozero/pbf_writer.hpp>

#include "stepbench/support/encoding.hpp"

namespace stepbench::tensorboard {
namespace {

using protozero::pbf_writer;

// Field numbers, named MESSAGE_FIELD.
enum Field : std::uint8_t {
  space_planes = 1,
  plane_id = 1,
  plane_name = 2,
  plane_lines = 3,
  plane_event_metadata = 4,
  plane_stat_metadata = 5,
  plane_stats = 6,
  line_id = 1,
  line_name = 2,
  line_events = 4,
  line_display_id = 10,
  event_metadata_id = 1,
  event_offset_ps = 2,
  event_duration_ps = 3,
  event_stats = 4,
  stat_metadata_id = 1,
  stat_int64 = 4,
  stat_reference = 7,
  entry_key = 1,
  entry_value = 2,
  metadata_id = 1,
  metadata_name = 2,
  metadata_display_name = 4,
};

void add_metadata(std::string& plane, Field field, std::int64_t id, std::string_view name,
                  std::string_view label) {
  pbf_writer writer{plane};
  pbf_writer entry{writer, field};
  entry.add_int64(entry_key, id);
  pbf_writer metadata{entry, entry_value};
  metadata.add_int64(metadata_id, id);
  // The reader refuses a whole file for one string that is not UTF-8.
  metadata.add_string(metadata_name, valid_utf8(name));
  if (!label.empty()) metadata.add_string(metadata_display_name, valid_utf8(label));
}

std::int64_t picoseconds(Ns ns) {
  return std::clamp<Ns>(ns, 0, std::numeric_limits<Ns>::max() / 2000) * 1000;  // 53 days
}

}  // namespace

PlaneWriter::PlaneWriter(std::int64_t id, std::string_view name, Ns origin_ns)
    : origin_ns_{origin_ns} {
  pbf_writer plane{plane_};
  plane.add_int64(plane_id, id);
  plane.add_string(plane_name, std::string{name});
}

std::int64_t PlaneWriter::stat_id(std::string_view name) {
  if (const auto known = stat_ids_.find(name); known != stat_ids_.end()) return known->second;
  const std::int64_t id = std::ssize(stat_ids_) + 1;
  stat_ids_.emplace(name, id);
  add_metadata(plane_, plane_stat_metadata, id, name, {});
  return id;
}

std::string PlaneWriter::encoded(const Stat& stat) {
  std::string bytes;
  pbf_writer writer{bytes};
  writer.add_int64(stat_metadata_id, stat_id(stat.name));
  if (const auto* text = std::get_if<std::string_view>(&stat.value)) {
    writer.add_int64(stat_reference, stat_id(*text));
  } else {
    writer.add_int64(stat_int64, std::get<std::int64_t>(stat.value));
  }
  return bytes;
}

void PlaneWriter::add_stat(const Stat& stat) {
  const std::string bytes = encoded(stat);
  pbf_writer{plane_}.add_message(plane_stats, bytes);
}

std::int64_t PlaneWriter::event_type(const std::string& name, std::string_view label) {
  const auto [entry, added] = event_types_.try_emplace(name, std::ssize(event_types_) + 1);
  if (added) add_metadata(plane_, plane_event_metadata, entry->second, name, label);
  return entry->second;
}

void PlaneWriter::add_event(std::int64_t type, Ns start_ns, Ns end_ns,
                            std::span<const Stat> stats) {
  pbf_writer line{line_};
  pbf_writer event{line, line_events};
  event.add_int64(event_metadata_id, type);
  event.add_int64(event_offset_ps, picoseconds(start_ns - origin_ns_));
  event.add_int64(event_duration_ps, std::max<std::int64_t>(picoseconds(end_ns - start_ns), 1));
  for (const Stat& stat : stats) event.add_message(event_stats, encoded(stat));
}

void PlaneWriter::end_line(std::int64_t id, std::string_view name) {
  if (line_.empty()) return;
  {
    pbf_writer line{line_};
    line.add_int64(line_id, id);
    line.add_string(line_name, valid_utf8(name));
    if (id > 0) line.add_int64(line_display_id, ++lines_);
  }
  pbf_writer{plane_}.add_message(plane_lines, line_);
  line_.clear();
}

void PlaneWriter::write(std::ostream& out) const {
  std::string field;
  pbf_writer{field}.add_message(space_planes, plane_);
  out << field;
}

}  // namespace stepbench::tensorboard
