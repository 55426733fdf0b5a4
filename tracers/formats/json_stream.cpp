#include "stepbench/tracers/formats/json_stream.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/units.hpp"

namespace stepbench::formats {

void refuse_large_value(ByteStream& in) {
  throw BadTrace(fmt::format("the value on line {} is larger than the limit of {}", in.line(),
                             format_bytes(max_item_bytes)));
}

void JsonWalk::skip() {
  const auto skip_one = [&] { value([](JsonCursor& at) { return at.skip_value(); }); };
  peek_json(in_) == '[' ? array(skip_one) : skip_one();
}

void JsonWalk::expect(char wanted) {
  if (peek_json(in_) != wanted) fail(0);
  in_.consume(1);
}

void JsonWalk::fail(std::size_t position) {
  in_.consume(std::min(position, in_.window().size()));
  // The end may fall within a word such as `true`, where the scanner stops at its start.
  if (in_.at_least(margin_bytes).find_first_of(",]}") == std::string_view::npos) throw CutShort{};
  throw BadTrace(
      fmt::format("its JSON is malformed on line {}, at byte {}", in_.line(), in_.offset()));
}

}  // namespace stepbench::formats
