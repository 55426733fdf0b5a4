// One workload goes through each way in, and each must tell the same about it.
#include <stepbench/stepbench.hpp>

#include "stepbench/harness/compare/compare_saved.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/loop/loop_window.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"
#include "tests/testing/files.hpp"
#include "tests/testing/kineto_text.hpp"

using namespace stepbench;
using namespace std::chrono_literals;

namespace {

// Stands for a framework's profiler: it alone sees the op, which fills each traced step.
class OpTracer final : public Tracer {
 public:
  explicit OpTracer(std::string op) : op_{std::move(op)} {}
  void start() override {}
  void stop(Trace& trace) override {
    for (const Step& step : trace.steps) {
      if (step.phase != Phase::traced) continue;
      trace.events.push_back({step.start_ns, step.end_ns, trace.names.intern(op_), step.track});
    }
  }

 private:
  std::string op_;
};

void add_own_finding(Result& result) { result.findings.push_back({"own", "Evidence.", "Remedy."}); }

class Model final : public Workload {
 public:
  explicit Model(std::string op = "conv") : op_{std::move(op)} {}
  void step() override { testing::spin(50us); }
  std::vector<std::shared_ptr<Tracer>> tracers() override {
    return {std::make_shared<OpTracer>(op_)};
  }
  void explain(Result& result) override { add_own_finding(result); }

 private:
  std::string op_;
};

Result loop_of(LoopOptions options, const std::function<void(LoopProfiler&, int)>& body) {
  LoopProfiler profiler{std::move(options)};
  profiler.resume();
  for (int i = 0; !profiler.window_closed(); ++i) {
    body(profiler, i);
    profiler.step();
  }
  return profiler.finish();
}

Result analyze_saved(const Result& result, const AnalyzeOptions& options = {}) {
  const testing::TempFolder folder;
  save(result, folder.path() / "run");
  return analyze({folder.path() / "run"}, options);
}

void check_same_figures(const Result& live, const Result& imported) {
  REQUIRE(imported.samples_ns.size() == live.samples_ns.size());
  CHECK(imported.stats.median_ns == Approx(live.stats.median_ns));
  CHECK(imported.stats.mean_ns == Approx(live.stats.mean_ns));
  CHECK(imported.steps.size() == live.steps.size());
  CHECK(imported.ledger_ns == live.ledger_ns);
  for (const Category row : ledger_rows)
    CHECK(row_per_step_ns(imported, row) == Approx(row_per_step_ns(live, row)).margin(1e-3));
  CHECK(imported.warmup.calls == live.warmup.calls);
  CHECK(imported.warmup.steady == live.warmup.steady);
}

}  // namespace

TEST_CASE("every way in has the traced pass's ops and the workload's own finding") {
  Model model;
  Model other;
  const RunOptions few{.warmup = 2, .iters = 30, .traced_iters = 7};
  const MakeWorkload make = [] { return std::make_unique<Model>(); };
  Result result;
  SECTION("run") { result = run(few, model); }
  SECTION("single queries") { result = measure_latency({.run = few}, make); }
  SECTION("queries under load") { result = measure_latency({.rate = 5000, .run = few}, make); }
  SECTION("sweep") { result = sweep_latency({.run = few}, {{"a", {}, make}, {"b", {}, make}}); }
  SECTION("loop") {
    result = loop_of({.window = {10, 16},
                      .tracers = [&] { return model.tracers(); },
                      .explain = add_own_finding},
                     [&](LoopProfiler&, int) { model.step(); });
  }
  SECTION("compare") {
    const Result both = compare({.budget = 50ms, .run = few}, {&model, &other});
    CHECK(find_finding(both, "own") != nullptr);
    result = both.arms.at(1);
  }
  REQUIRE(result.traced_pass);
  CHECK(result.steps.size() == 7);
  CHECK(result.ops.at(0).name == "conv");
  CHECK(result.ops.at(0).count == 7);
  CHECK(std::ranges::count(result.findings, "own", &Finding::code) == 1);
}

TEST_CASE("a comparison names the ops that only a heavy tracer sees") {
  Model before{"fused"};
  Model after{"unfused"};
  const Result result = compare({.budget = 50ms}, {&before, &after});
  const std::vector<Change>& ops = result.comparisons.at(0).ops;
  const auto gone = std::ranges::find(ops, "fused", &Change::name);
  const auto added = std::ranges::find(ops, "unfused", &Change::name);
  REQUIRE(ops.size() == 2);
  CHECK((gone->before_ns >= 50'000 && gone->after_ns == 0));
  CHECK((added->before_ns == 0 && added->after_ns >= 50'000));
}

TEST_CASE("a run and the analysis of its own trace give the same figures") {
  const std::int64_t calls = GENERATE(1, 1000);
  RunOptions options{.warmup = 5, .iters = 30, .calls_per_sample = calls};
  if (GENERATE(false, true)) options.tracers = {std::make_shared<OpTracer>("conv")};
  const Result live = run(options, [] { testing::spin(1us); });
  const Result imported = analyze_saved(live);
  check_same_figures(live, imported);
  CHECK(imported.calls_per_sample == calls);
  CHECK(imported.first_call->wall_ns == live.first_call->wall_ns);
}

TEST_CASE("a loop with pauses and the analysis of its own trace give the same figures") {
  const Result live = loop_of({.window = {40, 59}}, [](LoopProfiler& profiler, int) {
    testing::spin(20us);
    profiler.pause();
    profiler.resume();
    testing::spin(20us);
  });
  CHECK(live.steps.size() == 20);
  check_same_figures(live, analyze_saved(live));
}

TEST_CASE("named steps in a run's trace keep its warm-up and its two passes apart") {
  const Result live = run({.warmup = 5,
                           .iters = 20,
                           .calls_per_sample = 2,
                           .tracers = {std::make_shared<OpTracer>("conv")},
                           .traced_iters = 8},
                          [] { const Span span{"work"}; });
  const Result named = analyze_saved(live, {.read = {.step_name = "work"}});
  CHECK(named.calls_per_sample == 1);
  CHECK(named.samples_ns.size() == 40);
  CHECK(named.steps.size() == 16);
  CHECK(named.warmup.calls == 5);
}

TEST_CASE("a run, a loop and an imported trace all notice a step that settles late") {
  constexpr int slow_steps = 40;
  const auto cost_us = [](std::int64_t step) { return step < slow_steps ? 300 : 100; };
  Result result;
  SECTION("run") {
    int call = 0;
    result = run(testing::on_fake_clock({.warmup = 9, .iters = 100}),
                 [&] { testing::fake_now_ns += Ns{1000} * cost_us(call++); });
  }
  SECTION("loop") {
    LoopTimes times_ns;
    for (std::int64_t step = 0; step < 210; ++step) times_ns[step] = 1000.0 * cost_us(step);
    Measurement measurement;
    measurement.trace.emplace();
    LoopWindow{{110, 209}, default_trace_cap_bytes}.add_times(times_ns, 210, measurement);
    result = finish(std::move(measurement));
  }
  SECTION("trace") {
    testing::KinetoText kineto;
    for (long step = 0, time = 0; step < 100; time += cost_us(step++))
      kineto.step(static_cast<int>(step), time, cost_us(step));
    result = analyze(parse_trace(kineto.text()), "synthetic.json");
  }
  CHECK(result.warmup.steady == false);
  CHECK(result.warmup.steady_from == slow_steps);
  CHECK(find_finding(result, "warmup_too_short") != nullptr);
}

TEST_CASE("a late window is judged by its own steps, not by the loop's start long before") {
  LoopTimes times_ns;
  for (std::int64_t step = 0; step < calls_always_timed; ++step) times_ns[step] = 100'000;
  for (std::int64_t step = 459; step < 540; ++step) times_ns[step] = 400'000;
  Measurement measurement;
  measurement.trace.emplace();
  LoopWindow{{500, 539}, default_trace_cap_bytes}.add_times(times_ns, 540, measurement);
  const Result result = finish(std::move(measurement));
  CHECK(result.warmup.steady == true);
}

TEST_CASE("the trace of a window of steps knows how many calls came before it") {
  const Result live = run({.warmup = 5, .iters = 40, .trace_steps = StepWindow{20, 29}}, [] {});
  CHECK(analyze_saved(live).warmup.calls == 25);
}

TEST_CASE("what only one arm's tracer sees is not shown as a change") {
  Model traced;
  CallableWorkload untraced{[&] { traced.step(); }};
  const Result result = compare({.budget = 50ms}, {&traced, &untraced});
  CHECK(result.comparisons.at(0).rows.empty());
  CHECK_THAT(result.notes.at(0), MENTIONS("B had no traced pass"));
}

TEST_CASE("the rows of a comparison add up to the measured change, however tracing slowed an arm") {
  const auto arm = [](double measured_ns, Ns traced_ns) {
    Measurement measurement;
    measurement.samples_ns.assign(20, measured_ns);
    measurement.traced_samples_ns = {static_cast<double>(traced_ns)};
    Trace& trace = measurement.trace.emplace();
    trace.add_track({.role = TrackRole::step});
    trace.steps = {{.end_ns = traced_ns, .phase = Phase::traced}};
    trace.events = {{0, traced_ns, trace.names.intern("conv")}};
    return std::vector{finish(std::move(measurement))};
  };
  const Comparison slower = compare_saved({arm(3000, 5200), arm(4000, 4800)}).comparisons.at(0);
  CHECK(slower.rows.at(0).after_ns - slower.rows.at(0).before_ns == Approx(1000));
  CHECK(slower.ops.at(0).after_ns - slower.ops.at(0).before_ns == Approx(1000));
}
