#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "stepbench/support/json_writer.hpp"
#include "stepbench/trace/names.hpp"
#include "stepbench/trace/stack_table.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

// The header of trace.json holds tables: arrays of rows, each an array of plain values. The
// functions that read them throw BadTrace for anything else.
namespace stepbench::formats {

using TableRow = std::vector<JsonText>;

void require_sound_table(bool sound);
std::int64_t integer_in(const JsonText& cell, std::int64_t least, std::int64_t most);
Ns time_in(const JsonText& cell);
NameId name_in(const JsonText& cell, Names& names);
/// A position in a list of `size` items.
std::uint32_t index_in(const JsonText& cell, std::size_t size);

/// Reads a table whose rows have at least `width` cells.
bool read_table(JsonCursor& cursor, std::size_t width,
                const std::function<void(const TableRow&)>& take);

/// Writes the member `key`, with a row for each item. `write_cells(item)` fills the row.
template <class Items, class WriteCells>
void write_table(JsonWriter& json, std::string_view key, const Items& items,
                 WriteCells write_cells) {
  json.key(key).begin_array(true);
  for (const auto& item : items) {
    json.begin_array(true);
    write_cells(item);
    json.end();
  }
  json.end();
}

/// Writes a stack as the last cells of a row: positions in the table `functions`, innermost first.
class StackWriter {
 public:
  /// Writes the member `functions`, with the frames of the stacks in `used`.
  StackWriter(const StackTable& table, std::vector<StackId> used, JsonWriter& json);

  void write(StackId stack);

 private:
  const StackTable& table_;
  JsonWriter& json_;
  std::map<FrameId, std::int64_t> positions_;
};

/// Reads what a StackWriter wrote into a trace's table.
class StackReader {
 public:
  explicit StackReader(StackTable& table) : table_{table} {}

  bool read_functions(JsonCursor& cursor);
  StackId read(std::span<const JsonText> cells);

 private:
  StackTable& table_;
  std::vector<FrameId> frames_;  // by position in `functions`
};

}  // namespace stepbench::formats
