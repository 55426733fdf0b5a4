#include "stepbench/support/json_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <utility>

#include "stepbench/support/encoding.hpp"

namespace stepbench {

JsonWriter::JsonWriter(std::ostream& out, std::size_t indented_depth)
    : out_{out}, indented_depth_{indented_depth} {}

JsonWriter& JsonWriter::begin_object() { return begin("{", '}', false); }
JsonWriter& JsonWriter::begin_array(bool one_line) { return begin("[", ']', one_line); }

JsonWriter& JsonWriter::begin(std::string_view opener, char closer, bool one_line) {
  raw(opener);
  const bool inside_line = !levels_.empty() && !levels_.back().indented;
  levels_.push_back({closer, !one_line && !inside_line && levels_.size() < indented_depth_});
  return *this;
}

JsonWriter& JsonWriter::end() {
  const Level level = levels_.back();
  levels_.pop_back();
  if (level.indented && !level.empty) buffer_.append("\n").append(levels_.size() * 2, ' ');
  buffer_ += level.closer;
  if (levels_.empty()) {
    buffer_ += '\n';
    flush();
  }
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name);
  buffer_ += levels_.back().indented ? ": " : ":";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view text) {
  raw("\"");
  const auto plain = [](char letter) {
    const auto byte = static_cast<unsigned char>(letter);
    return byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\';
  };
  if (std::ranges::all_of(text, plain)) {
    buffer_ += text;
  } else {
    for (const char letter : valid_utf8(text)) {
      if (static_cast<unsigned char>(letter) < 0x20) {
        buffer_ += fmt::format("\\u{:04x}", static_cast<int>(letter));
        continue;
      }
      if (letter == '"' || letter == '\\') buffer_ += '\\';
      buffer_ += letter;
    }
  }
  buffer_ += '"';
  return *this;
}

JsonWriter& JsonWriter::integer(std::int64_t value) {
  const fmt::format_int digits{value};
  return raw({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::number(double value) {
  if (!std::isfinite(value)) return null();
  if (value == std::trunc(value) && std::abs(value) < 0x1p53) {
    return integer(static_cast<std::int64_t>(value));
  }
  return raw(fmt::format("{}", value));
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (buffer_.size() > 1 << 16) flush();
  separate();
  buffer_ += json;
  return *this;
}

void JsonWriter::separate() {
  if (std::exchange(after_key_, false) || levels_.empty()) return;
  Level& level = levels_.back();
  if (!std::exchange(level.empty, false)) buffer_ += ',';
  if (level.indented) buffer_.append("\n").append(levels_.size() * 2, ' ');
}

void JsonWriter::flush() {
  out_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
  buffer_.clear();
}

}  // namespace stepbench
