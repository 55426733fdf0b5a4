#include "stepbench/tracers/cupti/capture.hpp"

#include <algorithm>
#include <random>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/cupti/decoder.hpp"
#include "tests/programs/stand_in/records.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"
#include "tests/testing/links.hpp"

using namespace stepbench;
using cuda::abi::Kind;
using stand_in::Record;

namespace {

cuda::Capture capture_of(const std::vector<Record>& records) {
  cuda::Capture capture{.version = 130001};
  Names names;
  for (const Record& record : records) {
    const NameId name = names.intern(record.name);
    capture.kernel_names[name] = record.name;
    capture.function_names[cuda::function_key({.kind = record.kind, .function = name})] =
        record.name;
    const std::string bytes = stand_in::encode(record, name);
    capture.bytes += bytes;
    capture.sizes.push_back(static_cast<std::uint32_t>(bytes.size()));
  }
  return capture;
}

Trace trace_of(const cuda::Capture& capture) {
  Trace trace;
  add_to_trace(capture, trace);
  return trace;
}

Trace trace_of(const std::vector<Record>& records) { return trace_of(capture_of(records)); }

Record call(const std::string& name, Ns start, Ns end, std::uint32_t correlation,
            std::uint32_t thread = 1) {
  return {name.starts_with("cuda") ? Kind::runtime : Kind::driver,
          name,
          start,
          end,
          correlation,
          thread};
}

Record kernel(const std::string& name, Ns start, Ns end, std::uint32_t correlation,
              std::uint32_t device = 0) {
  return {Kind::concurrent_kernel, name, start, end, correlation, 0, device, 7};
}

const Event& named(const Trace& trace, std::string_view name) {
  const auto found =
      std::ranges::find(trace.events, name, [&](const Event& e) { return trace.names[e.name]; });
  REQUIRE(found != trace.events.end());
  return *found;
}

std::vector<Record> mixed_records() {
  return {call("cudaGraphLaunch_v10000", 10, 20, 1),
          kernel("a", 30, 40, 1),
          kernel("ncclDevKernel_AllReduce", 35, 50, 1, 1),
          call("cudaMemcpy_v3020", 60, 90, 2),
          {Kind::memcpy, "", 70, 80, 2},
          {Kind::jit, "", 11, 15, 1},
          {Kind::overhead, "", 16, 18},
          {Kind::synchronization, "", 61, 89, 2}};
}

}  // namespace

TEST_CASE("a graph's kernels share one launch, and each device has streams of its own") {
  const Trace trace = trace_of(mixed_records());
  CHECK(trace.quality.empty());
  const Event& second = named(trace, "ncclDevKernel_AllReduce");
  CHECK(second.category == Category::collective);
  CHECK(trace.tracks[second.track].device == 1);
  CHECK(second.track != named(trace, "a").track);
  CHECK(std::ranges::count(testing::links_of(trace, LinkKind::launch), 10, &Link::from_ns) == 2);
}

TEST_CASE("the order in which records arrive changes nothing") {
  const auto summary = [](const Trace& trace) {
    std::vector<std::tuple<Ns, std::string, Category, std::string>> events;
    events.reserve(trace.events.size());
    for (const Event& e : trace.events)
      events.emplace_back(e.start_ns, trace.names[e.name], e.category, trace.tracks[e.track].name);
    return events;
  };
  std::vector<Record> records = mixed_records();
  const auto expected = summary(trace_of(records));
  std::mt19937 random{1};
  for (int i = 0; i < 20; ++i) {
    std::ranges::shuffle(records, random);
    CHECK((summary(trace_of(records)) == expected));
  }
}

TEST_CASE("the driver's half of a runtime call is not counted again") {
  const Trace trace = trace_of({call("cuLaunchKernel", 12, 18, 1),
                                call("cudaLaunchKernel", 10, 20, 1), kernel("f", 30, 40, 1)});
  CHECK(trace.events.size() == 2);
  CHECK(named(trace, "f").kind == EventKind::kernel);
}

TEST_CASE("a call that blocked is a wait, but a query or a stream's wait for an event is not") {
  const Trace trace = trace_of(
      {call("cudaFree", 10, 20, 1),
       call("cudaEventQuery", 30, 40, 2),
       call("cudaStreamWaitEvent", 50, 60, 3),
       {.kind = Kind::synchronization, .start_ns = 11, .end_ns = 19, .correlation = 1, .type = 4},
       {.kind = Kind::synchronization, .start_ns = 31, .end_ns = 39, .correlation = 2, .type = 1},
       {.kind = Kind::synchronization, .start_ns = 51, .end_ns = 59, .correlation = 3, .type = 2}});
  CHECK(named(trace, "cudaFree").category == Category::wait);
  CHECK(named(trace, "cudaEventQuery").category == Category::launch);
  CHECK(named(trace, "cudaStreamWaitEvent").category == Category::launch);
}

TEST_CASE("a wait for a stream or a device is linked to it, and a query is not") {
  const auto wait = [](Ns start, std::uint32_t correlation, std::uint32_t type) {
    return Record{.kind = Kind::synchronization,
                  .start_ns = start,
                  .end_ns = start + 5,
                  .correlation = correlation,
                  .stream = 7,
                  .type = type};
  };
  const Trace trace = trace_of({call("cudaLaunchKernel", 1, 2, 1), kernel("f", 3, 15, 1),
                                call("cudaStreamSynchronize", 10, 20, 2), wait(11, 2, 3),
                                call("cudaStreamQuery", 30, 40, 3), wait(31, 3, 3),
                                call("cudaDeviceSynchronize", 50, 60, 4), wait(51, 4, 4)});
  const TrackId stream = named(trace, "f").track;
  const Event& first = named(trace, "cudaStreamSynchronize");
  const Event& second = named(trace, "cudaDeviceSynchronize");
  CHECK(trace.links ==
        std::vector<Link>{{LinkKind::stream_sync, first.name, stream, first.track, 10, 20},
                          {LinkKind::device_sync, second.name, stream, second.track, 50, 60}});
}

TEST_CASE("work without a launch, before its launch or missing is kept or counted") {
  const Trace trace = trace_of({kernel("orphan", 5, 6, 9), call("cudaLaunchKernel", 10, 20, 1),
                                kernel("early", 8, 9, 1), call("cudaLaunchKernel", 30, 40, 2),
                                kernel("backwards", 50, 45, 2)});
  CHECK(trace.events.size() == 4);
  CHECK(trace.quality == Quality{{"kernels_without_launch", 1},
                                 {"clock_skew_events", 1},
                                 {"launches_without_kernel", 1},
                                 {"untimed_gpu_records", 1}});
}

TEST_CASE("a launch into a graph that is being captured is not missing its kernel") {
  const Trace trace =
      trace_of({call("cudaStreamBeginCapture", 10, 20, 1), call("cudaLaunchKernel", 30, 40, 2),
                call("cudaStreamEndCapture", 50, 60, 3), call("cudaLaunchKernel", 70, 80, 4)});
  CHECK(trace.quality == Quality{{"launches_without_kernel", 1}});
}

TEST_CASE(
    "compiling goes to the thread whose call it is in, and CUPTI's own thread counts for no step") {
  const Trace trace = trace_of(
      {call("cudaLaunchKernel", 10, 90, 1, 5),
       call("cudaGetDevice", 20, 25, 2, 6),
       {.kind = Kind::overhead, .start_ns = 30, .end_ns = 80, .type = 1},
       {.kind = Kind::overhead, .start_ns = 30, .end_ns = 80, .thread = 77, .type = 1 << 16}});
  CHECK(trace.tracks[named(trace, "Driver Compiler").track].id == 5);
  CHECK(trace.tracks[named(trace, "CUPTI Buffer Flush").track].role == TrackRole::background);
}

TEST_CASE("a capture comes back from its file as it was, and a file cut anywhere is refused") {
  const testing::TempFolder folder;
  cuda::Capture capture = capture_of({call("cudaFree", 10, 20, 1)});
  capture.holes_from_ns = 15;
  capture.losses = {{"dropped_gpu_records", 3}};
  save_capture(capture, folder.path() / "whole");
  CHECK(cuda::load_capture(folder.path() / "whole") == capture);
  const std::string bytes = testing::read_bytes(folder.path() / "whole");
  for (std::size_t size = 0; size < bytes.size(); size += 3) {
    CHECK_THROWS_AS(cuda::load_capture(folder.write("cut", bytes.substr(0, size))), InputError);
  }
}

TEST_CASE("whatever bytes of a capture's file are changed, it is refused or gives a sound trace") {
  const testing::TempFolder folder;
  save_capture(capture_of(mixed_records()), folder.path() / "whole");
  const std::string whole = testing::read_bytes(folder.path() / "whole");
  std::mt19937 random{7};
  int decoded = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes = whole;
    for (int i = 0; i < 6; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      const Trace trace = trace_of(cuda::load_capture(folder.write("changed", bytes)));
      ++decoded;
      CHECK(std::ranges::all_of(trace.events, [&](const Event& e) {
        return 0 < e.start_ns && e.start_ns <= e.end_ns && e.track < trace.tracks.size() &&
               e.name < trace.names.size();
      }));
    } catch (const InputError& error) {
      CHECK_THAT(error.what(), MENTIONS("changed"));
    }
  }
  CHECK(decoded > 30);
}
