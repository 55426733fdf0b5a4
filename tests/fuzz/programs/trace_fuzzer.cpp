// The libFuzzer target of scripts/fuzz. The content picks the reader, so the seeds decide which one
// a run works on.
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "stepbench/support/encoding.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/chrome_writer.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "stepbench/tracers/formats/rules/rules.hpp"
#include "stepbench/tracers/formats/timings/timings.hpp"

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

void try_trace(std::string_view bytes) {
  TraceFile file;
  try {
    file = parse_trace(bytes);
  } catch (const InputError&) {
    return;
  }
  check(file.trace);
  std::ostringstream written;
  write_chrome_trace(file.trace, written);
  check(parse_trace(written.str()).trace);
}

void try_timings(std::string_view bytes) {
  try {
    for (const Timings& series : parse_timings(bytes)) {
      require(!series.times_ns.empty() || !series.error.empty());
      for (const double time : series.times_ns) require(std::isfinite(time) && time >= 0);
    }
  } catch (const InputError&) {
    return;
  }
}

void try_rules(std::string_view bytes) {
  formats::Rules rules;
  try {
    rules.add(bytes, "rules.json");
  } catch (const InputError&) {
    return;
  }
  rules.find(formats::Subject::kernel, bytes);
  formats::Rules{}.add(rules.as_json(), "printed");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try_trace({data, size});
  try_timings({data, size});
  try_rules({data, size});
  return 0;
}
