#pragma once

#include <exception>
#include <string>
#include "stepbench/tracers/formats/byte_stream.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

// Runs a JsonCursor over a stream, one value at a time.
namespace stepbench::formats {

/// A value this close to the window's end may be cut off by it, so it is parsed again with more
/// text.
inline constexpr std::size_t margin_bytes = 1024;

/// Consumes white space, and returns the next character, or zero at the end.
inline char peek_json(ByteStream& in) {
  for (;;) {
    JsonCursor cursor{in.window()};
    const char next = cursor.peek();
    in.consume(cursor.position());
    if (!in.window().empty()) return next == '\0' ? '?' : next;
    if (!in.extend()) return '\0';
  }
}

[[noreturn]] void refuse_large_value(ByteStream& in);

/// Calls `parse(cursor)` at the start of the window, and consumes nothing. If it stops near the
/// end, reads more and calls it again.
template <class Parse>
bool attempt_json(ByteStream& in, JsonCursor& cursor, Quotes quotes, Parse parse) {
  for (;;) {
    cursor = JsonCursor{in.window(), quotes};
    const bool sound = parse(cursor);
    if (cursor.position() + margin_bytes < in.window().size()) return sound;
    if (in.window().size() > max_item_bytes) refuse_large_value(in);
    if (!in.extend()) return sound;
  }
}

/// Walks a document that is too large to hold. Throws BadTrace where it is malformed.
class JsonWalk {
 public:
  /// Thrown where the file ends in the middle of the document.
  struct CutShort : std::exception {};

  explicit JsonWalk(ByteStream& in) : in_{in} {}

  /// Reads one value with `parse(cursor)`, which may be called more than once.
  template <class Parse>
  void value(Parse parse) {
    JsonCursor cursor{in_.window()};
    if (!attempt_json(in_, cursor, Quotes::strict, parse)) fail(cursor.position());
    in_.consume(cursor.position());
  }

  /// `element()` must read each value.
  template <class Element>
  void array(Element element) {
    sequence('[', ']', element);
  }

  /// `member(name)` must read each value.
  template <class Member>
  void object(Member member) {
    sequence('{', '}', [&] {
      std::string_view name;
      value([&](JsonCursor& at) { return at.key(name); });
      member(std::string{name});
    });
  }

  /// Of a list, it holds one element at a time.
  void skip();

 private:
  template <class Item>
  void sequence(char opener, char closer, Item item) {
    expect(opener);
    while (peek_json(in_) != closer) {
      item();
      if (peek_json(in_) != closer) expect(',');
    }
    in_.consume(1);
  }

  void expect(char wanted);
  [[noreturn]] void fail(std::size_t position);

  ByteStream& in_;
};

}  // namespace stepbench::formats
