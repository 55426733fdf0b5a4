#include "stepbench/tracers/formats/read_trace.hpp"

#include <sstream>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/chrome_writer.hpp"
#include "stepbench/tracers/formats/find_traces.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"
#include "tests/testing/kineto_text.hpp"

using namespace stepbench;
using testing::KinetoText;

namespace {

TrackRole role_of(const Trace& trace, std::int64_t thread) {
  return std::ranges::find(trace.tracks, thread, &Track::id)->role;
}

std::vector<std::string> found_in(const testing::TempFolder& folder) {
  std::vector<std::string> names;
  for (const auto& file : find_traces(folder.path()).files) {
    names.push_back(file.lexically_relative(folder.path()).string());
  }
  return names;
}

}  // namespace

TEST_CASE("autograd works for the step; pollers, loaders and other processes do not") {
  KinetoText kineto;
  kineto.step(1, 0, 100).op("MmBackward0", 5, 5, 2).op("aten::pin_memory", 5, 5, 3);
  kineto.event("cuda_runtime", "cudaEventQuery", 5, 5, 4, 9)
      .event("cpu_op", "aten::add", 5, 5, 5, 0, 2);
  const Trace trace = parse_trace(kineto.text()).trace;
  CHECK(role_of(trace, 1) == TrackRole::step);
  CHECK(role_of(trace, 2) == TrackRole::worker);
  for (const int thread : {3, 4, 5}) CHECK(role_of(trace, thread) == TrackRole::background);
}

TEST_CASE("quality counts what does not match up") {
  KinetoText kineto;
  kineto.call("cudaLaunchKernel", 10, 1);
  kineto.call("cudaLaunchKernel", 20, 1).device("early", 17, 1);
  kineto.event("kernel", "orphan", 30, 1, 7, 99, 0).event("kernel", "lost", 0, 0, 7, 98, 0);
  kineto.op("one", 40, 10).op("straddles", 45, 10).op("negative", 60, -1);
  CHECK(parse_trace(kineto.text()).trace.quality == Quality{{"launches_without_kernel", 1},
                                                            {"kernels_without_launch", 1},
                                                            {"clock_skew_events", 1},
                                                            {"clock_skew_ns", 3000},
                                                            {"overlapping_ranges", 1},
                                                            {"untimed_events", 2}});
}

TEST_CASE("a step name picks the outermost ranges, whatever their numbers") {
  KinetoText kineto;
  kineto.op("iter 1", 0, 10).op("iter 1", 2, 5).op("iter #22", 20, 12).op("iterate", 40, 1);
  const Trace trace = parse_trace(kineto.text(), {.step_name = "iter"}).trace;
  REQUIRE(trace.steps.size() == 2);
  CHECK(trace.steps[1].wall_ns() == 12'000);
  CHECK(parse_trace(kineto.text(), {.step_name = "iter*"}).trace.steps.size() == 3);
  const Trace wrapped = parse_trace(kineto.op("part", 21, 1).text(), {.step_name = "iter"}).trace;
  CHECK(wrapped.events.at(1).category == Category::group);
  CHECK_THROWS_AS(parse_trace(kineto.text(), {.step_name = "epoch"}), InputError);
}

TEST_CASE("our own trace is written the same after it was read") {
  Trace trace;
  const TrackId main = trace.add_track({"main \"é\"", TrackRole::step, 41});
  const TrackId stream = trace.add_track({"stream 7", TrackRole::device, 7, 3});
  const NameId name = trace.names.intern("a\nb");
  trace.events = {{10, 50, name, main, Category::launch, EventKind::span, 5},
                  {10, 50, name, main, Category::group},
                  {20, 30, name, main, Category::wait, EventKind::off_cpu},
                  {40, 99, name, stream, Category::transfer, EventKind::copy, 5, 4096}};
  trace.steps = {{0, 9, main, Phase::warmup}, {10, 100, main, Phase::measured, 0, OsUsage{77}}};
  trace.counters = {{15, name, 2.5}};
  trace.links = {{LinkKind::flow, name, main, stream, 10, 40}};
  trace.quality["dropped_spans"] = 3;
  trace.observed[Category::preempted] = true;
  std::ostringstream first;
  std::ostringstream second;
  write_chrome_trace(trace, first);
  write_chrome_trace(parse_trace(first.str()).trace, second);
  CHECK(first.str() == second.str());
}

TEST_CASE("merging moves a profiler's events onto the live clock and threads") {
  Trace live;
  const TrackId main = live.add_track({"main", TrackRole::step, 1});
  live.steps = {{0, 100, main}};
  KinetoText kineto;
  kineto.step(1, 0, 50).op("aten::mm", 1, 9).op("MmBackward0", 20, 5, 2);
  merge_trace(live, parse_trace(kineto.text()).trace, -500);
  CHECK(live.steps.size() == 1);
  REQUIRE(live.events.size() == 2);
  CHECK(live.events[0].track == main);
  CHECK(live.events[0].start_ns == 500);
  CHECK(live.names[live.events[1].name] == "MmBackward0");
  CHECK(live.tracks.at(live.events[1].track).role == TrackRole::worker);
  CHECK(live.observed[Category::host_ops]);
}

TEST_CASE("a TensorBoard folder gives its latest profile, without the JSON copies") {
  const testing::TempFolder folder;
  folder.write("train/events.out.tfevents.1", "\x18");
  for (const char* name : {"2024_01/a.xplane.pb", "2024_02/a.xplane.pb", "2024_02/a.trace.json.gz",
                           "2024_02/b.xplane.pb", "2024_02/kernel_stats.pb"}) {
    folder.write(std::string{"train/plugins/profile/"} + name, "x");
  }
  CHECK(found_in(folder) == std::vector<std::string>{"train/plugins/profile/2024_02/a.xplane.pb",
                                                     "train/plugins/profile/2024_02/b.xplane.pb"});
}

TEST_CASE("of a job's numbered captures, the latest is taken") {
  const testing::TempFolder folder;
  for (const std::string capture : {"iteration_90/", "iteration_100/"}) {
    for (const char* name : {"rank0.json", "rank1.json"}) folder.write(capture + name, "x");
  }
  CHECK(found_in(folder) ==
        std::vector<std::string>{"iteration_100/rank0.json", "iteration_100/rank1.json"});
}

TEST_CASE("a PyTorch log folder gives each worker's latest trace, and nothing else") {
  const testing::TempFolder folder;
  CHECK_THROWS_AS(find_traces(folder.path()), InputError);
  for (const char* name : {"w0.1623143089861.pt.trace.json", "w0.1623143099999.pt.trace.json",
                           "w1.1623143089862.pt.trace.json.gz", "unnamed"}) {
    folder.write(name, KinetoText{}.op("a", 0, 1).text());
  }
  folder.write("config.json", R"({"lr": 0.1})");
  CHECK(found_in(folder) == std::vector<std::string>{"unnamed", "w0.1623143099999.pt.trace.json",
                                                     "w1.1623143089862.pt.trace.json.gz"});
}
