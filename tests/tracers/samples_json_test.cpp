#include <random>
#include <sstream>

#include "stepbench/support/errors.hpp"
#include "stepbench/trace/samples.hpp"
#include "stepbench/tracers/formats/chrome_writer.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

std::string sampled_trace() {
  Trace trace;
  trace.add_track({.role = TrackRole::step, .id = 7});
  trace.steps = {{.start_ns = 5000, .end_ns = 9000, .phase = Phase::traced}};
  const FrameId main = trace.stacks.add_frame({"main", "C:\\a.py", 3});
  trace.stacks.add_frame({"in no sample"});
  const FrameId step = trace.stacks.add_frame({"step", "b.py", 9});
  trace.samples = std::make_shared<const Samples>(Samples{
      .thread_id = 7,
      .period_ns = 1000,
      .interpreter = true,
      .sites = {{"python3", "", Category::python}, {"memcpy", "lib\"é\".so", Category::transfer}},
      .code = {{4000, 0}, {6000, 1}},
      .stacks = {{6500, trace.stacks.add_stack(std::vector{step, main})}, {7000, empty_stack}}});
  std::ostringstream text;
  write_chrome_trace(trace, text);
  return text.str();
}

}  // namespace

TEST_CASE("samples survive a saved trace") {
  const Trace trace = parse_trace(sampled_trace()).trace;
  const Samples& samples = *trace.samples;
  CHECK((samples.thread_id == 7 && samples.period_ns == 1000 && samples.interpreter));
  CHECK(samples.code.at(1).time_ns - trace.steps.at(0).start_ns == 1000);
  CHECK(samples.sites.at(samples.code[1].site).called_from == "lib\"é\".so");
  const std::vector<FrameId> frames = trace.stacks.frames_of(samples.stacks.at(0).stack);
  REQUIRE(frames.size() == 2);
  CHECK(trace.stacks.frame(frames[0]).line == 9);
  CHECK(trace.stacks.frame(frames[1]).file == "C:\\a.py");
  CHECK(samples.stacks.at(1).stack == empty_stack);
}

TEST_CASE("samples without a period are refused, since they would stand for no time") {
  std::string text = sampled_trace();
  constexpr std::string_view key = "period_ns";
  text.replace(text.find(key), key.size(), "unknown");
  CHECK_THROWS_AS(parse_trace(text), InputError);
}

TEST_CASE("damaged samples are refused, or else refer only to what is there") {
  const std::string sound = sampled_trace();
  const std::size_t from = sound.find("\"samples\"");
  const std::size_t size = sound.find("\"traceEvents\"") - from;
  constexpr std::string_view letters = "0129-[]{},:\"x";
  std::mt19937 random{1};
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text = sound;
    text[from + random() % size] = letters[random() % letters.size()];
    try {
      const Trace trace = parse_trace(text).trace;
      const auto samples = trace.samples;
      if (!samples) continue;
      REQUIRE(samples->period_ns > 0);
      for (const auto& code : samples->code) REQUIRE(code.site < samples->sites.size());
      for (const auto& stack : samples->stacks) {
        for (const auto frame : trace.stacks.frames_of(stack.stack))
          REQUIRE(frame < trace.stacks.frame_count());
      }
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}
