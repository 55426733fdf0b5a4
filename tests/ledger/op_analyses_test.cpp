#include <thread>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/harness/timing/heap_pass.hpp"
#include "stepbench/trace/activity.hpp"
#include "stepbench/tracers/host/span.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

using State = Activity::State;

// A synthetic step of 1000 ns on thread 1, in "first" and then in "second". Thread 2 marks nothing.
Result analysed(const Activity& activity, const Analyses& analyses) {
  Trace trace;
  trace.add_track({"main", TrackRole::step, 1});
  trace.steps.push_back({.start_ns = 1000, .end_ns = 2000, .phase = Phase::traced});
  trace.events = {{1000, 1600, trace.names.intern("first")},
                  {1600, 2000, trace.names.intern("second")}};
  trace.activity = std::make_shared<const Activity>(activity);
  Measurement measurement;
  measurement.machine = Machine{.cpus = 2};
  measurement.traced_samples_ns = {1000};
  measurement.collect = analyses;
  measurement.trace = std::move(trace);
  return finish(std::move(measurement));
}

Activity two_threads() { return {.period_ns = 10, .threads = {{1, {}}, {2, {}}}}; }

Activity::Ticks ticks_in_first(int count, double weight) {
  return {std::vector<Activity::Tick>(count, {1100, 1}), weight};
}

}  // namespace

TEST_CASE("a pool's thread counts for the op that it helps, and not while it is idle") {
  Activity activity = two_threads();
  activity.switches = {{1000, 2, State::running},
                       {1200, 2, State::preempted},
                       {1300, 2, State::running},
                       {1400, 2, State::blocked}};
  const auto ops = analysed(activity, {Analysis::threading}).collected->ops;
  const OpThreading& first = *ops.at(0).threading;
  CHECK(first.total.running_ns == 900);
  CHECK(first.total.preempted_ns == 100);
  CHECK(first.total.blocked_ns == 200);
  CHECK(first.cores == Approx(1.5));
  CHECK(first.threads == Approx(2));
  CHECK(*first.imbalance == Approx(600.0 / 450 - 1));
  CHECK(ops.at(1).threading->total.blocked_ns == 0);
  CHECK(ops.at(1).threading->cores == Approx(1));
}

TEST_CASE("a thread that spins uses no core") {
  Activity activity = two_threads();
  activity.samples = {{1100, 2}, {1200, 2, empty_stack, 0, true}, {1700, 2, empty_stack, 0, true}};
  const Result result = analysed(activity, {Analysis::threading});
  CHECK(result.collected->ops.at(0).threading->cores == Approx(1.5));
  CHECK(result.collected->ops.at(1).threading->total.spinning_ns == 400);
  CHECK(find_finding(result, "spinning") != nullptr);
}

TEST_CASE("lost switches and a refusing kernel give a reason, never a figure") {
  Activity activity = two_threads();
  SECTION("lost") { activity.switches_whole = false; }
  SECTION("refused") { activity.refused = "not allowed"; }
  const Collected collected = *analysed(activity, {Analysis::threading}).collected;
  CHECK_FALSE(collected.ops.at(0).threading);
  CHECK(collected.not_measured.contains("threading"));
}

TEST_CASE("counters give ratios for each op where they have enough ticks") {
  using enum Counter;
  Activity activity = two_threads();
  activity.counters = {{cycles, ticks_in_first(200, 1000)},
                       {instructions, ticks_in_first(100, 5000)},
                       {branches, ticks_in_first(5, 10)},
                       {branch_misses, ticks_in_first(1, 1)},
                       {cache_references, ticks_in_first(100, 10)},
                       {cache_misses, ticks_in_first(25, 10)},
                       {front_end_stalls, {.refused = "no such event"}},
                       {back_end_stalls, ticks_in_first(50, 1000)},
                       {scalar_arithmetic, ticks_in_first(100, 1)},
                       {vector_arithmetic, ticks_in_first(300, 1)}};
  const Collected collected = *analysed(activity, {Analysis::uarch}).collected;
  const OpUarch& first = *collected.ops.at(0).uarch;
  CHECK(first.instructions_per_cycle == 2.5);
  CHECK(first.cache_miss_rate == 0.25);
  CHECK(first.back_end_stalls == 0.25);
  CHECK(first.vector_share == 0.75);
  CHECK_FALSE(first.branch_miss_rate);
  CHECK_FALSE(first.front_end_stalls);
  CHECK(collected.not_measured.at("front_end_stalls") == "no such event");
  CHECK_FALSE(collected.ops.at(1).uarch->instructions_per_cycle);
}

TEST_CASE("an op that runs away from the process's memory is a finding") {
  using enum Counter;
  Activity activity = two_threads();
  activity.counters = {{cache_misses, {}}, {page_faults, {}}, {remote_loads, {}}};
  activity.node_bytes = {{0, 900}, {1, 100}};
  activity.samples = {{1100, 1, 0, 0}, {1700, 1, 0, 1}};
  const Result result = analysed(activity, {Analysis::memory_access});
  CHECK(*result.collected->ops.at(0).memory_access->local_memory_share == Approx(0.9));
  CHECK_THAT(find_finding(result, "remote_memory")->message, MENTIONS("second"));
}

TEST_CASE("only a heap whose low points keep rising is growing") {
  const auto growing = [](auto size_after) {
    std::vector<std::int64_t> sizes(200);
    for (std::int64_t step = 0; step < 200; ++step) sizes[step] = size_after(step);
    HeapUse heap;
    judge_growth(sizes, heap);
    return heap.growing;
  };
  CHECK(growing([](std::int64_t step) { return 64 * step + step % 10 * 100'000; }));
  CHECK_FALSE(growing([](std::int64_t step) { return step % 30 * 100'000; }));
  CHECK_FALSE(growing([](std::int64_t step) { return std::min<std::int64_t>(step, 80) * 1000; }));
  CHECK_FALSE(growing([](std::int64_t step) { return step > 120 ? 1 << 20 : 0; }));
}

TEST_CASE("a live run watches the threads that its steps start", "[threads]") {
  const Result result = run({.warmup = 1,
                             .iters = 1,
                             .traced_iters = 20,
                             .collect = {Analysis::hotspots, Analysis::threading}},
                            [] {
                              const Span span{"fan out"};
                              const std::jthread helper{[] {
                                for (const Ns until = now_ns() + 3'000'000; now_ns() < until;) {
                                }
                              }};
                            });
  const OpAnalysis& op = result.collected->ops.at(0);
  CHECK(op.name == "fan out");
  if (result.collected->not_measured.contains("hotspots")) {
    CHECK_THAT(result.collected->not_measured.at("hotspots"), MENTIONS("perf_event_paranoid"));
    return;
  }
  CHECK(op.hotspots->samples > 0);
  CHECK(op.threading->total.blocked_ns > 0);
  CHECK(op.threading->by_thread.size() >= 2);
}
