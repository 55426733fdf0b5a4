#include "stepbench/trace/trace_index.hpp"

#include <map>
#include <random>

#include "tests/testing/catch.hpp"
#include "tests/testing/links.hpp"

using namespace stepbench;

TEST_CASE("a kernel leads to its outermost call, and that call to the op that made it") {
  Trace trace;
  const TrackId host = trace.add_track({"main", TrackRole::step});
  const TrackId stream = trace.add_track({"stream", TrackRole::device});
  const auto name = [&](const char* text) { return trace.names.intern(text); };
  trace.events = {{50, 60, name("gemm"), stream, Category::device_ops, EventKind::kernel, 7},
                  {22, 28, name("cuLaunchKernel"), host, Category::launch, EventKind::span, 7},
                  {20, 30, name("cudaLaunchKernel"), host, Category::launch, EventKind::span, 7},
                  {15, 35, name("helper.py"), host, Category::python},
                  {10, 40, name("aten::mm"), host},
                  {70, 80, name("orphan"), stream, Category::device_ops, EventKind::kernel, 8}};
  const TraceIndex index{trace};
  CHECK(std::ranges::equal(index.events_on(host), std::vector<EventIndex>{4, 3, 2, 1}));
  const TraceIndex::Call* call = index.launch_of(trace.events[0]);
  REQUIRE(call != nullptr);
  CHECK(call->event == 2);
  CHECK(call->op == 4);
  CHECK(index.launch_of(trace.events[1]) == nullptr);
  CHECK(index.launch_of(trace.events[5]) == nullptr);
  CHECK(testing::links_of(trace, LinkKind::launch) ==
        std::vector<Link>{{LinkKind::launch, name("cudaLaunchKernel"), host, stream, 20, 50}});
}

TEST_CASE("each event goes to the step that it starts in, even where steps overlap") {
  std::mt19937 random{1};
  const auto below = [&](unsigned limit) { return static_cast<Ns>(random() % limit); };
  for (int trial = 0; trial < 200; ++trial) {
    Trace trace;
    trace.add_track({});
    for (Ns start = below(9); start < 80; start += below(20)) {
      trace.steps.push_back({start, start + below(25)});
    }
    std::map<EventIndex, const Step*> expected;
    for (EventIndex i = 0; i < 30; ++i) {
      const Ns start = below(110);
      trace.events.push_back({start, start + below(9)});
      const Step* last = nullptr;
      for (const Step& step : trace.steps) last = step.start_ns <= start ? &step : last;
      if (last != nullptr && start < last->end_ns) expected[i] = last;
      REQUIRE(step_at(trace.steps, start) == (expected.contains(i) ? last : nullptr));
    }
    std::map<EventIndex, const Step*> found;
    TraceIndex{trace}.for_each_step(0, trace.steps, [&](const Step& step, auto events) {
      for (const EventIndex event : events) REQUIRE(found.emplace(event, &step).second);
    });
    REQUIRE((found == expected));
  }
}
