#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/report/terminal/screen.hpp"

namespace stepbench::terminal {

enum class Tone : std::uint8_t { plain, strong, faint, warning, good, accent };

struct Cell {
  std::string text{};
  Tone tone = Tone::plain;
};

enum class Column : std::uint8_t {
  name,    ///< to the left; shortened where the table is too wide
  figure,  ///< to the right; never shortened
  extra,   ///< to the left; left out, the last first, where the table is too wide
};

/// Lays text out within the terminal's width. Everything passes through `printable`, so names from
/// users and files cannot move the cursor or change colours.
class Page {
 public:
  explicit Page(const Terminal& terminal) : terminal_{terminal} {}

  /// A blank line, unless there is one already or the page is empty.
  void gap();
  /// Wrapped at spaces.
  void paragraph(std::string_view text, Tone tone = Tone::plain, int indent = 0);
  /// A label, and beside it phrases that are joined with " · " and wrapped between phrases.
  void field(std::string_view label, const std::vector<std::string>& phrases,
             Tone tone = Tone::plain);
  /// A shell command beside a label. It can be pasted, also where it takes several lines.
  void command(std::string_view label, std::string_view text);

  /// The first row is the heading.
  void table(const std::vector<Column>& columns, std::vector<std::vector<Cell>> rows);

  /// Columns that are left beside a field's label.
  int field_width() const;
  bool detail() const { return terminal_.detail; }
  const std::string& text() const { return text_; }

 private:
  std::string painted(std::string_view text, Tone tone) const;

  Terminal terminal_;
  std::string text_;
};

/// A horizontal bar for a share from 0 to 1, in eighths of a column.
std::string bar(double share, int width);

}  // namespace stepbench::terminal
