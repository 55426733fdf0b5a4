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

}  // namespace

TEST_CASE("two programs give ops and a framework's calls their own costs, inside and outside") {
  const auto tracer = std::make_shared<CostlyTracer>();
  const auto program = [&](int ops, int calls) {
    return [=] {
      tracer->run(ops, Category::host_ops);
      tracer->run(calls, Category::framework);
    };
  };
  const TracerCosts costs =
      calibrate({tracer, {program(100, 5), program(10, 60)}}, [] { return fake_now_ns; });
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
  CHECK(calibrate({tracer, {program}}, [] { return fake_now_ns; }).op.total_ns() == 1000);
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
