#include "stepbench/tracers/calibration.hpp"

#include "stepbench/tracers/onnx_profiler.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"

using namespace stepbench;
using testing::fake_now_ns;

namespace {

// On the fake clock, it adds 300 ns inside an op and 700 after it, and 50 and 150 for a call.
class CostlyTracer final : public Tracer {
 public:
  void start() override { on_ = true; }
  void stop(Trace& trace) override {
    on_ = false;
    for (Event event : events_) {
      event.name = trace.names.intern(name_of(event.category));
      trace.events.push_back(event);
    }
    events_.clear();
    ++stops;
  }

  void run(int count, Category category) {
    const bool op = category == Category::host_ops;
    for (int i = 0; i < count; ++i) {
      fake_now_ns += 2000;
      if (!on_) continue;
      const Ns start_ns = fake_now_ns;
      events_.push_back({start_ns, fake_now_ns += op ? 300 : 50, 0, 0, category});
      fake_now_ns += op ? 700 : 150;
    }
  }

  int stops = 0;

 private:
  bool on_ = false;
  std::vector<Event> events_;
};

std::int64_t fake_faults = 0;
const Meters fake_meters{[] { return fake_now_ns; }, [] { return fake_faults; },
                         [] { return 2000.0; }};

}  // namespace

TEST_CASE("two programs give ops and a framework's calls their own costs, inside and outside") {
  const auto tracer = std::make_shared<CostlyTracer>();
  const auto program = [&](int ops, int calls) {
    return [=] {
      tracer->run(ops, Category::host_ops);
      tracer->run(calls, Category::framework);
    };
  };
  const TracerCosts costs = calibrate({tracer, {program(100, 5), program(10, 60)}}, fake_meters);
  CHECK(costs.op == EventCost{.inside_ns = 300, .outside_ns = 700});
  CHECK(costs.other == EventCost{.inside_ns = 50, .outside_ns = 150});
}

TEST_CASE("a calibration during which the machine's speed changed is made again") {
  const auto tracer = std::make_shared<CostlyTracer>();
  const Ns slow_from_ns = fake_now_ns + 12'000'000;
  const auto program = [&] {
    tracer->run(100, Category::host_ops);
    if (fake_now_ns > slow_from_ns) fake_now_ns += 150'000;
  };
  CHECK(calibrate({tracer, {program}}, fake_meters).op.total_ns() == 1000);
  CHECK(tracer->stops == 2);
}

TEST_CASE("a cost that was calibrated on the host does not apply to a device's events") {
  Trace trace;
  const NameId own = trace.names.intern("span");
  const NameId op = trace.names.intern("op");
  const NameId launch = trace.names.intern("launch");
  trace.events = {{.name = own},
                  {.name = op},
                  {.name = launch, .category = Category::launch, .correlation = 1}};
  add_costs(trace, 1, "the profiler", {.op = {.inside_ns = 5}});
  REQUIRE(trace.costs.size() == 2);
  CHECK(trace.costs[0] == EventCost{trace.names.intern("the profiler"), 5, 0, {op}});
  CHECK(trace.costs[1] ==
        EventCost{trace.names.intern("the profiler on the device"), 0, 0, {launch}});
}

TEST_CASE("a launch costs what the costs on the host leave unexplained") {
  // It adds 400 ns to an op, and 1,500 ns to each of the two launches in it.
  class DeviceTracer final : public Tracer {
   public:
    void start() override { on_ = true; }
    void stop(Trace& trace) override {
      on_ = false;
      for (const char* name : {"op", "launch", "kernel"}) trace.names.intern(name);
      const NameId op = trace.names.intern("op");
      const TrackId stream = trace.add_track({.role = TrackRole::device});
      for (Event event : std::exchange(events_, {})) {
        event.name += op;
        event.track = event.kind == EventKind::span ? 0 : stream;
        trace.events.push_back(event);
      }
    }
    void run() {
      const Ns start_ns = std::exchange(fake_now_ns, fake_now_ns + (on_ ? 13'400 : 10'000));
      if (!on_) return;
      events_.push_back({.start_ns = start_ns, .category = Category::host_ops});
      for (int i = 0; i < 2; ++i) {
        Event event{.start_ns = start_ns, .name = 1, .correlation = ++correlation_};
        events_.push_back(event);
        event.name = 2;
        event.kind = EventKind::kernel;
        events_.push_back(event);
      }
    }

   private:
    bool on_ = false;
    std::uint32_t correlation_ = 0;
    std::vector<Event> events_;
  };
  const auto tracer = std::make_shared<DeviceTracer>();
  TracerCosts costs{.op = {.inside_ns = 400}};
  costs.launch = calibrate_launches({tracer, {[&] { tracer->run(); }}}, costs, fake_meters);
  CHECK(costs.launch.total_ns() == 1500);

  Trace trace;
  tracer->start();
  tracer->run();
  tracer->stop(trace);
  add_costs(trace, 0, "the profiler", costs);
  REQUIRE(trace.costs.size() == 3);
  CHECK(trace.costs[1].names == std::vector{trace.names.intern("launch")});
  CHECK(trace.costs[1].total_ns() == 1500);
  CHECK(trace.costs[2].total_ns() == 0);  // the kernels
}

TEST_CASE("traced steps that ONNX Runtime's full profiler missed get no ledger") {
  Trace live;
  live.steps = {
      {0, 50, 0, Phase::measured}, {100, 200, 0, Phase::traced}, {200, 300, 0, Phase::traced}};
  Trace profile;
  const bool full = GENERATE(false, true);
  profile.events.assign(full ? 1'000'000 : 999, {0, 150});
  drop_steps_beyond_onnx_profile(live, profile, 100);
  CHECK(live.steps.size() == (full ? 2 : 3));
}

TEST_CASE("page faults are left out of a calibration") {
  const auto tracer = std::make_shared<CostlyTracer>();
  const auto program = [&] {
    const Ns start_ns = fake_now_ns;
    tracer->run(100, Category::host_ops);
    static const Ns untraced_ns = fake_now_ns - start_ns;
    const std::int64_t faults = fake_now_ns - start_ns > untraced_ns ? 20 : 0;
    fake_faults += faults;
    fake_now_ns += faults * 2000;
  };
  CHECK(calibrate({tracer, {program}}, fake_meters).op.total_ns() == 1000);
}

TEST_CASE("the traced steps' extra page faults are the tracer's, up to a record's worth") {
  const auto [traced_faults, added_ns] =
      GENERATE(table<std::int64_t, Ns>({{40, 0}, {60, 200}, {5000, 500}}));
  Trace trace;
  trace.steps = {{.end_ns = 1000, .os = OsUsage{.minor_faults = 50}},
                 {.start_ns = 1000,
                  .end_ns = 2000,
                  .phase = Phase::traced,
                  .os = OsUsage{.minor_faults = traced_faults}}};
  trace.events.assign(100, {.start_ns = 1500, .end_ns = 1600, .name = trace.names.intern("op")});
  add_costs(trace, 0, "the profiler", {.op = {.inside_ns = 300}});
  add_fault_costs(trace, fake_meters);
  CHECK(trace.costs.at(0).total_ns() == 300 + added_ns);
}
