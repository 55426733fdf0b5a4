#include "tests/testing/links.hpp"

#include <fmt/format.h>

#include <random>
#include <set>
#include <sstream>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/chrome_writer.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

// Synthetic, in Kineto's layout. Stream 9 runs nothing itself, and passes a wait on to the host.
constexpr std::string_view ordered_work = R"({"traceEvents": [
{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":1,"tid":1,"ts":0,"dur":9,"args":{
  "Input Dims": [[2, 3],
    [3, 4]], "Input type": ["long int", "float"], "Call stack": "a.py(7): step;<built-in f>;"}},
{"ph":"X","cat":"cpu_op","name":"MmBackward0","pid":1,"tid":2,"ts":70,"dur":9,"args":{
  "Input Dims": [[2,3],[3,4]], "Input type": ["long int","float"]}},
{"ph":"f","cat":"fwdbwd","name":"fwdbwd","id":1,"pid":1,"tid":2,"ts":70},
{"ph":"s","cat":"fwdbwd","name":"fwdbwd","id":1,"pid":1,"tid":1,"ts":0},
{"ph":"f","cat":"fwdbwd","name":"fwdbwd","id":2,"pid":1,"tid":2,"ts":71},
{"ph":"s","cat":"queue","name":"batch","id":1,"pid":1,"tid":1,"ts":3},
{"ph":"f","cat":"queue","name":"batch","id":1,"pid":1,"tid":2,"ts":72},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":1,"dur":2,
  "args":{"correlation":1}},
{"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":5,"dur":30,"args":{"correlation":1}},
{"ph":"s","cat":"ac2g","name":"ac2g","id":1,"pid":1,"tid":1,"ts":1},
{"ph":"f","cat":"ac2g","name":"ac2g","id":1,"pid":0,"tid":7,"ts":5},
{"ph":"X","cat":"cuda_runtime","name":"cudaEventRecord","pid":1,"tid":1,"ts":10,"dur":1,
  "args":{"correlation":2}},
{"ph":"X","cat":"cuda_runtime","name":"cudaStreamWaitEvent","pid":1,"tid":1,"ts":12,"dur":1,
  "args":{"correlation":3}},
{"ph":"X","cat":"cuda_sync","name":"Stream Wait Event","pid":0,"tid":9,"ts":12,"dur":1,"args":{
  "wait_on_stream":7,"wait_on_cuda_event_record_corr_id":2,"stream":9,"correlation":3,"device":0}},
{"ph":"X","cat":"cuda_runtime","name":"cudaEventQuery","pid":1,"tid":1,"ts":14,"dur":1,
  "args":{"correlation":4}},
{"ph":"X","cat":"cuda_sync","name":"Event Sync","pid":0,"tid":-1,"ts":14,"dur":1,"args":{
  "wait_on_stream":7,"wait_on_cuda_event_record_corr_id":2,"stream":-1,"correlation":4,"device":0}},
{"ph":"X","cat":"cuda_runtime","name":"cudaStreamSynchronize","pid":1,"tid":1,"ts":20,"dur":16,
  "args":{"correlation":5}},
{"ph":"X","cat":"cuda_sync","name":"Stream Sync","pid":0,"tid":9,"ts":21,"dur":14,
  "args":{"stream":9,"correlation":5,"device":0}},
{"ph":"X","cat":"cuda_runtime","name":"cudaEventSynchronize","pid":1,"tid":1,"ts":40,"dur":2,
  "args":{"correlation":6}},
{"ph":"X","cat":"cuda_sync","name":"Event Sync","pid":0,"tid":-1,"ts":41,"dur":1,"args":{
  "wait_on_stream":7,"wait_on_cuda_event_record_corr_id":2,"stream":-1,"correlation":6,"device":0}},
{"ph":"X","cat":"cuda_runtime","name":"cudaDeviceSynchronize","pid":1,"tid":1,"ts":50,"dur":3,
  "args":{"correlation":7}},
{"ph":"X","cat":"cuda_sync","name":"Context Sync","pid":0,"tid":-1,"ts":51,"dur":1,
  "args":{"stream":-1,"correlation":7,"device":0}},
{"ph":"X","cat":"overhead","name":"Activity Buffer Request","pid":-1,"tid":0,"ts":60,"dur":4}
]})";

// Each link, detail and overhead as a line of text, with times in microseconds from `origin_ns`.
std::multiset<std::string> records_in(const Trace& trace, Ns origin_ns = 0) {
  std::multiset<std::string> lines;
  const auto us = [&](Ns time) { return static_cast<double>(time - origin_ns) / 1000; };
  TraceIndex{trace}.for_each_link([&](const Link& link) {
    lines.insert(fmt::format("{} {}: {}@{} -> {}@{}", name_of(link.kind), trace.names[link.name],
                             trace.tracks.at(link.from_track).id, us(link.from_ns),
                             trace.tracks.at(link.to_track).id, us(link.to_ns)));
  });
  for (const Event& event : trace.events) {
    REQUIRE(std::size_t{event.detail} <= trace.details.size());
    const OpDetail* detail = trace.detail_of(event);
    if (detail == nullptr) continue;
    std::string line = fmt::format("{} {} {}", trace.names[event.name], trace.names[detail->shapes],
                                   trace.names[detail->types]);
    for (const FrameId id : trace.stacks.frames_of(detail->stack)) {
      const Frame frame = trace.stacks.frame(id);
      line += fmt::format(" {}|{}|{}", frame.name, frame.file, frame.line);
    }
    lines.insert(line);
  }
  for (const ProfilerOverhead& overhead : trace.overheads) {
    lines.insert(fmt::format("{} {}-{}", trace.names[overhead.name], us(overhead.start_ns),
                             us(overhead.end_ns)));
  }
  return lines;
}

std::string saved_text(const Trace& trace) {
  std::ostringstream text;
  write_chrome_trace(trace, text);
  return text.str();
}

}  // namespace

TEST_CASE("a Kineto trace keeps what orders its work, its shapes, stacks and overheads") {
  CHECK(records_in(parse_trace(ordered_work).trace) ==
        std::multiset<std::string>{
            "launch cudaLaunchKernel: 1@1 -> 7@5", "backward fwdbwd: 1@0 -> 2@70",
            "producer batch: 1@3 -> 2@72", "stream_wait cudaStreamWaitEvent: 7@10 -> 9@12",
            "stream_sync cudaStreamSynchronize: 9@20 -> 1@36",
            "stream_sync cudaEventSynchronize: 7@10 -> 1@42",
            "device_sync cudaDeviceSynchronize: 7@50 -> 1@53",
            R"(aten::mm [[2,3],[3,4]] ["long int","float"] step|a.py|7 <built-in f>||0)",
            R"(MmBackward0 [[2,3],[3,4]] ["long int","float"])", "Activity Buffer Request 60-64"});
}

TEST_CASE("links, details and overheads survive saving, and merging into a live trace") {
  const Trace trace = parse_trace(ordered_work).trace;
  CHECK(records_in(parse_trace(saved_text(trace)).trace) == records_in(trace));

  Trace live;
  live.add_track({"another thread", TrackRole::step, 5});
  const FrameId frame = live.stacks.add_frame({"live"});
  const NameId name = live.names.intern("live");
  live.details.push_back({name, name, live.stacks.add_stack(std::vector{frame})});
  merge_trace(live, trace, 1'000'000);
  CHECK(records_in(live, 1'000'000) == records_in(trace));
}

TEST_CASE("damage never gives a link or a detail that refers to nothing") {
  const std::string sound =
      GENERATE(std::string{ordered_work}, saved_text(parse_trace(ordered_work).trace));
  constexpr std::string_view letters = "01279-[]{},:\"x";
  std::mt19937 random{1};
  int with_links = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = sound;
    for (int i = 0; i < 3; ++i) text[random() % text.size()] = letters[random() % letters.size()];
    try {
      const Trace trace = parse_trace(text).trace;
      records_in(trace);  // which checks every reference
      with_links += trace.links.empty() ? 0 : 1;
    } catch (const InputError&) {
      continue;
    }
  }
  CHECK(with_links > 250);
}
