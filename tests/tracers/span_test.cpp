#include "stepbench/tracers/host/span.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/host/span_recorder.hpp"
#include "stepbench/tracers/host/tick_clock.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"

using namespace stepbench;
using namespace std::chrono_literals;

namespace {

template <class Work>
Trace record(Work work, std::size_t capacity = 100'000) {
  SpanRecorder recorder{capacity};
  recorder.set_recording(true);
  work();
  Trace trace;
  recorder.collect(trace);
  return trace;
}

}  // namespace

TEST_CASE("a span is on the monotonic clock, with its name and category") {
  Ns before = 0;
  Ns after = 0;
  const Trace trace = record([&] {
    before = now_ns();
    {
      const Span span{"load", Category::input};
      testing::spin(200us);
    }
    after = now_ns();
  });
  REQUIRE(trace.events.size() == 1);
  const Event& event = trace.events[0];
  CHECK(trace.names[event.name] == "load");
  CHECK(event.category == Category::input);
  CHECK(event.start_ns >= before - 2000);
  CHECK(event.end_ns <= after + 2000);
  CHECK(event.end_ns - event.start_ns >= 198'000);
}

TEST_CASE("a name that is made at run time outlives its string") {
  const Trace trace = record([] {
    for (int i = 0; i < 4; ++i) const Span span{"layer " + std::to_string(i % 2)};
  });
  CHECK(trace.names.size() == 2);
  CHECK(trace.names[trace.events[3].name] == "layer 1");
}

TEST_CASE("spans outside a recording leave nothing") {
  {
    const Span span{"before"};
  }
  CHECK(record([] {}).events.empty());
}

TEST_CASE("a full buffer counts what it drops") {
  Trace trace = record(
      [] {
        for (int i = 0; i < 5000; ++i) const Span span{"op"};
      },
      1000);
  CHECK(trace.events.size() <= 1100);
  CHECK(std::ssize(trace.events) + trace.quality["dropped_spans"] == 5000);
}

TEST_CASE("recordings cannot overlap") {
  const SpanRecorder first{100};
  CHECK_THROWS_AS(SpanRecorder{100}, Error);
}

TEST_CASE("threads that come and go lose no span", "[threads]") {
  const Trace trace = record([] {
    for (int wave = 0; wave < 10; ++wave) {
      std::vector<std::jthread> threads(4);
      for (std::jthread& thread : threads) {
        thread = std::jthread{[] {
          for (int i = 0; i < 100; ++i) const Span span{"op " + std::to_string(i % 10)};
        }};
      }
    }
  });
  CHECK(trace.events.size() == 4000);
  CHECK(trace.tracks.size() == 40);
  CHECK(trace.names.size() == 10);
}

TEST_CASE("a thread may go on recording while recordings start and stop", "[threads]") {
  std::atomic<int> spans{0};
  const std::jthread busy{[&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++spans) const Span span{"busy"};
  }};
  for (int round = 0; round < 20; ++round) {
    const Trace trace = record(
        [&] {
          // A plain load could overtake the store that turned recording on.
          for (const int start = ++spans; spans < start + 200;) std::this_thread::yield();
        },
        2000);
    REQUIRE(trace.events.size() >= 198);
    REQUIRE(trace.names.size() == 1);
  }
}

TEST_CASE("a thread that loads input is in the background, unless it says otherwise", "[threads]") {
  const bool named = GENERATE(false, true);
  const Trace trace = record([&] {
    std::jthread{[&] {
      if (named) name_thread("executor", ThreadRole::worker);
      const Span span{"read", Category::input};
    }}.join();
  });
  CHECK(trace.tracks.at(0).role == (named ? TrackRole::worker : TrackRole::background));
}

TEST_CASE("a mark that ties with a span's edge stays on the side where it was made") {
  using host::RecordKind;
  // Of a few successive ticks, some share a nanosecond.
  const std::int64_t phase = GENERATE(0, 1, 2, 3);
  const Trace trace = record([&] {
    const std::int64_t start = host::ticks(host::best_tick_source()) + phase;
    const std::int64_t end = start + 1000;
    for (const std::int64_t ticks : {start - 1, start, end})
      host::append({ticks, 8, "", Category::host_ops, RecordKind::allocation});
    host::append({start, end, "op", Category::host_ops, RecordKind::span});
    host::append({end, 8, "", Category::host_ops, RecordKind::allocation});
  });
  std::vector<bool> inside;
  for (const Mark& mark : trace.marks) {
    const Event& span = trace.events.at(0);
    inside.push_back(span.start_ns <= mark.time_ns && mark.time_ns < span.end_ns);
  }
  CHECK(inside == std::vector{false, true, true, false});
}
