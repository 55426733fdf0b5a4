#pragma once

#include <cstdint>
#include <protozero/exception.hpp>
#include <protozero/varint.hpp>
#include <string_view>

#include "stepbench/tracers/formats/byte_stream.hpp"

namespace stepbench::formats {

/// Walks the fields of a protobuf message that is too large to hold. Malformed or missing bytes
/// throw protozero::exception, as protozero's own reader does for the small messages inside.
class ProtoStream {
 public:
  /// The message ends at offset `end` in the stream; the outermost one ends with the stream.
  explicit ProtoStream(ByteStream& in, std::optional<std::int64_t> end = {})
      : in_{in}, end_{end}, field_end_{in.offset()} {}

  /// Moves to the next field, past whatever is left of this one.
  bool next() {
    if (!in_.skip(field_end_ - in_.offset())) throw protozero::end_of_buffer_exception{};
    if (end_ ? in_.offset() >= *end_ : in_.at_least(1).empty()) return false;
    const std::uint64_t key = varint();
    tag_ = key >> 3;
    delimited_ = (key & 7) == 2;
    value_ = 0;
    std::uint64_t size = (key & 7) == 1 ? 8 : (key & 7) == 5 ? 4 : 0;
    if (delimited_) {
      size = varint();
    } else if ((key & 7) == 0) {
      value_ = static_cast<std::int64_t>(varint());
    } else if (size == 0) {
      throw protozero::unknown_pbf_wire_type_exception{};
    }
    const std::int64_t room = end_.value_or(max_time_ns) - in_.offset();
    if (tag_ == 0 || room < 0 || size > static_cast<std::uint64_t>(room)) {
      throw protozero::invalid_length_exception{};
    }
    field_end_ = in_.offset() + static_cast<std::int64_t>(size);
    return true;
  }

  bool is_message(std::uint64_t tag) const { return tag_ == tag && delimited_; }
  bool is_integer(std::uint64_t tag) const { return tag_ == tag && !delimited_; }
  std::int64_t integer() const { return value_; }
  ProtoStream message() const { return ProtoStream{in_, field_end_}; }

  /// The field's content, valid until the stream moves on.
  std::string_view bytes() {
    const auto size = static_cast<std::size_t>(field_end_ - in_.offset());
    if (size > max_item_bytes) throw protozero::invalid_length_exception{};
    const std::string_view window = in_.at_least(size);
    if (window.size() < size) throw protozero::end_of_buffer_exception{};
    return window.substr(0, size);
  }

 private:
  std::uint64_t varint() {
    const std::string_view window = in_.at_least(protozero::max_varint_length);
    const char* at = window.data();
    const std::uint64_t value = protozero::decode_varint(&at, at + window.size());
    in_.consume(static_cast<std::size_t>(at - window.data()));
    return value;
  }

  ByteStream& in_;
  std::optional<std::int64_t> end_;
  std::int64_t field_end_;
  std::uint64_t tag_ = 0;
  bool delimited_ = false;
  std::int64_t value_ = 0;
};

}  // namespace stepbench::formats
