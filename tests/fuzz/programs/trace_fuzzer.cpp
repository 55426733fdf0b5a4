// The libFuzzer target of scripts/fuzz. The content picks the reader, so the seeds decide which one
// a run works on.
#include <cstdlib>
#include <sstream>

#include "stepbench/support/encoding.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/chrome_writer.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"

namespace {

using namespace stepbench;

void require(bool holds) {
  if (!holds) std::abort();
}

void check(const Trace& trace) {
  for (const Event& event : trace.events) {
    require(event.start_ns <= event.end_ns && event.track < trace.tracks.size());
    require(valid_utf8(trace.names[event.name]) == trace.names[event.name]);
  }
  for (const Step& step : trace.steps) {
    require(step.start_ns <= step.end_ns && step.track < trace.tracks.size());
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  TraceFile file;
  try {
    file = parse_trace({data, size});
  } catch (const InputError&) {
    return 0;
  }
  check(file.trace);
  std::ostringstream written;
  write_chrome_trace(file.trace, written);
  check(parse_trace(written.str()).trace);
  return 0;
}
