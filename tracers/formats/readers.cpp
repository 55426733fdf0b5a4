#include "stepbench/tracers/formats/readers.hpp"

#include <array>

#include "stepbench/support/parse_json.hpp"

namespace stepbench::formats {

const Reader* find_reader(ByteStream& in) {
#define STEPBENCH_CALL_READER(name) name(),
  static const std::array readers{STEPBENCH_READERS(STEPBENCH_CALL_READER)};
#undef STEPBENCH_CALL_READER

  in.decode();
  // The member that identifies a JSON object may come after long ones, so read on until it shows.
  do {
    for (const Reader& reader : readers) {
      if (reader.recognises(in.window())) return &reader;
    }
  } while (json::opener(in.window()) == '{' && in.window().size() < max_item_bytes && in.extend());
  return nullptr;
}

}  // namespace stepbench::formats
