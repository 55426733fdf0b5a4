#include <fmt/format.h>

#include <protozero/pbf_reader.hpp>

#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"

// Perfetto's protobuf format is only recognised, so that we can say how to convert it.
namespace stepbench::formats {
namespace {

// A Trace is a list of packets, in field 1. Nearly every packet has a time (8), a sequence (10), a
// track's description (60) or the trace's config (33).
bool is_perfetto_trace(std::string_view start) {
  constexpr int enough = 4;
  int packets = 0;
  bool typical = false;
  try {
    for (protozero::pbf_reader trace{start.data(), start.size()}; packets < enough && trace.next();
         ++packets) {
      if (trace.tag() != 1 || trace.wire_type() != protozero::pbf_wire_type::length_delimited)
        return false;
      for (protozero::pbf_reader packet = trace.get_message(); packet.next(); packet.skip()) {
        const protozero::pbf_tag_type tag = packet.tag();
        typical |= tag == 8 || tag == 10 || tag == 60 || tag == 33;
      }
    }
  } catch (const protozero::exception&) {
    return typical && packets > 1;  // the last packet reaches beyond the start
  }
  return typical;
}

std::vector<TraceFile> refuse_perfetto(ByteStream& in, const Reading& /*reading*/) {
  const std::string file = in.is_regular_file() ? shell_word(in.path().string()) : "FILE";
  throw BadTrace(fmt::format(
      "it is in Perfetto's protobuf format, which bench does not read. Convert it with Perfetto's "
      "tool: traceconv json {} trace.json",
      file));
}

}  // namespace

Reader perfetto_reader() {
  return {.kind = FileKind::trace,
          .description = "a Perfetto trace",
          .recognises = is_perfetto_trace,
          .read_trace = refuse_perfetto};
}

}  // namespace stepbench::formats
