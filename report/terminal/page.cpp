#include "stepbench/report/terminal/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <utility>
#include "stepbench/support/text.hpp"

namespace stepbench::terminal {
namespace {

constexpr int label_width = 12;
constexpr int column_gap = 2;

std::vector<std::string> wrap(std::string_view text, int width) {
  std::vector<std::string> lines;
  while (width_of(text) > width) {
    std::size_t end = leading_columns(text, width).size();
    if (const std::size_t space = text.rfind(' ', end);
        space != std::string_view::npos && space > 0) {
      end = space;
    }
    lines.emplace_back(text.substr(0, end));
    text = trim(text.substr(end));
  }
  lines.emplace_back(text);
  return lines;
}

// Makes the table fit: a width of 0 leaves a column out.
void narrow(const std::vector<Column>& columns, std::vector<int>& widths, int room) {
  const auto excess = [&] {
    int total = -column_gap;
    for (const int width : widths) total += width > 0 ? width + column_gap : 0;
    return total - room;
  };
  const auto shorten_names = [&](int least) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (columns[i] != Column::name) continue;
      widths[i] -= std::clamp(excess(), 0, std::max(widths[i] - least, 0));
    }
  };
  const auto drop = [&](Column kind) {
    for (std::size_t i = widths.size(); i-- > 0 && excess() > 0;) {
      if (columns[i] == kind) widths[i] = 0;
    }
  };
  shorten_names(40);
  drop(Column::extra);
  shorten_names(12);
  drop(Column::figure);
}

}  // namespace

std::string Page::painted(std::string_view text, Tone tone) const {
  constexpr std::array codes{"0", "1", "2", "1;33", "1;32", "36"};
  if (!terminal_.color || tone == Tone::plain || text.empty()) return std::string{text};
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(tone)], text);
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Page::paragraph(std::string_view text, Tone tone, int indent) {
  for (const std::string& line : wrap(printable(text), terminal_.width - indent)) {
    text_.append(indent, ' ').append(painted(line, tone)) += '\n';
  }
}

void Page::command(std::string_view label, std::string_view text) {
  const std::string safe = printable(text);
  // Within quotes or a comment, a line cannot be continued.
  const int width =
      safe.find_first_of("'#") == std::string::npos ? field_width() - 2 : width_of(safe);
  std::string line;
  const auto end_line = [&](std::string_view ending) {
    text_ += painted(fmt::format("{:<{}}", std::exchange(label, ""), label_width), Tone::faint);
    text_.append(std::exchange(line, "")).append(ending);
  };
  for (const std::string& word : width < width_of(safe) ? split(safe, ' ') : std::vector{safe}) {
    if (!line.empty() && width_of(line) + 1 + width_of(word) > width) end_line(" \\\n");
    line += (line.empty() ? "" : " ") + word;
  }
  end_line("\n");
}

int Page::field_width() const { return terminal_.width - label_width; }

void Page::field(std::string_view label, const std::vector<std::string>& phrases, Tone tone) {
  std::vector<std::string> lines;
  for (const std::string& phrase : phrases) {
    const std::string safe = printable(phrase);
    if (!lines.empty() && width_of(lines.back()) + 3 + width_of(safe) <= field_width()) {
      lines.back() += " · " + safe;
      continue;
    }
    for (std::string& line : wrap(safe, field_width())) lines.push_back(std::move(line));
  }
  for (const std::string& line : lines) {
    const std::string_view shown = &line == lines.data() ? label : "";
    text_.append(painted(shown, Tone::strong))
        .append(std::max(label_width - width_of(shown), 1), ' ');
    text_.append(painted(line, tone)) += '\n';
  }
}

void Page::table(const std::vector<Column>& columns, std::vector<std::vector<Cell>> rows) {
  std::vector<int> widths(columns.size());
  for (std::vector<Cell>& row : rows) {
    row.resize(columns.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].text = printable(row[i].text);
      widths[i] = std::max(widths[i], width_of(row[i].text));
    }
  }
  narrow(columns, widths, terminal_.width);
  for (const std::vector<Cell>& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      std::string text = shortened_to(row[i].text, widths[i]);
      const std::string padding(widths[i] - width_of(text), ' ');
      text = painted(text, &row == rows.data() ? Tone::strong : row[i].tone);
      line += columns[i] == Column::figure ? padding + text : text + padding;
      line.append(column_gap, ' ');
    }
    text_.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
}

std::string bar(double share, int width) {
  constexpr std::array parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = std::lround(std::clamp(share, 0.0, 1.0) * width * 8);
  std::string text;
  for (long i = 0; i < eighths / 8; ++i) text += "█";
  return text + parts[eighths % 8];
}

}  // namespace stepbench::terminal
