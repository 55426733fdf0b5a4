#include "stepbench/tracers/formats/header_tables.hpp"

#include <algorithm>

namespace stepbench::formats {

void require_sound_table(bool sound) {
  if (!sound) throw BadTrace("the samples or op details in its header are damaged");
}

std::int64_t integer_in(const JsonText& cell, std::int64_t least, std::int64_t most) {
  const auto number = scaled_integer(cell.raw);
  require_sound_table(number && *number >= least && *number <= most);
  return *number;
}

Ns time_in(const JsonText& cell) { return integer_in(cell, -max_time_ns, max_time_ns); }

NameId name_in(const JsonText& cell, Names& names) {
  DamageSet ignored;
  return names.intern(sound_name(unescape(cell), ignored));
}

std::uint32_t index_in(const JsonText& cell, std::size_t size) {
  return static_cast<std::uint32_t>(integer_in(cell, 0, static_cast<std::int64_t>(size) - 1));
}

bool read_table(JsonCursor& cursor, std::size_t width,
                const std::function<void(const TableRow&)>& take) {
  TableRow row;
  const auto read_cell = [&] { return cursor.value(row.emplace_back(), JsonCursor::Place::array); };
  return cursor.array([&] {
    row.clear();
    require_sound_table(cursor.array(read_cell) && row.size() >= width);
    take(row);
    return true;
  });
}

StackWriter::StackWriter(const StackTable& table, std::vector<StackId> used, JsonWriter& json)
    : table_{table}, json_{json} {
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  for (const StackId stack : used) {
    for (const FrameId frame : table.frames_of(stack)) positions_.try_emplace(frame);
  }
  std::int64_t next = 0;
  for (auto& [frame, position] : positions_) position = next++;
  write_table(json, "functions", positions_, [&](const auto& entry) {
    const Frame frame = table.frame(entry.first);
    json.string(frame.name).string(frame.file).integer(frame.line);
  });
}

void StackWriter::write(StackId stack) {
  for (const FrameId frame : table_.frames_of(stack)) json_.integer(positions_.at(frame));
}

bool StackReader::read_functions(JsonCursor& cursor) {
  return read_table(cursor, 3, [&](const TableRow& row) {
    frames_.push_back(table_.add_frame({unescape(row[0]), unescape(row[1]), time_in(row[2])}));
  });
}

StackId StackReader::read(std::span<const JsonText> cells) {
  std::vector<FrameId> frames;
  frames.reserve(cells.size());
  for (const JsonText& cell : cells) frames.push_back(frames_[index_in(cell, frames_.size())]);
  return table_.add_stack(frames);
}

}  // namespace stepbench::formats
