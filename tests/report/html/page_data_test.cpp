#include <algorithm>
#include <random>

#include "stepbench/ledger/account.hpp"
#include "stepbench/report/html/layout.hpp"
#include "stepbench/report/html/step_graph.hpp"
#include "tests/testing/catch.hpp"

namespace stepbench::html {
namespace {

// Steps of 1,000 ns, one each 10,000 ns, with ten ops each.
Trace even_steps(std::int64_t count) {
  Trace trace;
  const TrackId track = trace.add_track({"main", TrackRole::step});
  const NameId name = trace.names.intern("op");
  for (std::int64_t i = 0; i < count; ++i) {
    const Ns start = i * 10'000;
    trace.steps.push_back({.start_ns = start, .end_ns = start + 1000, .index = i});
    for (Ns at = start; at < start + 1000; at += 100) {
      trace.events.push_back({at, at + 50, name, track});
    }
  }
  return trace;
}

Result result_of(Trace trace) {
  Result result;
  for (const Step& step : trace.steps) {
    result.samples_ns.push_back(static_cast<double>(step.wall_ns()));
  }
  account(TraceIndex{trace}, trace.steps, result);
  result.trace = std::make_shared<const Trace>(std::move(trace));
  return result;
}

TEST_CASE("a long run's graph has every step in one column, which opens its slowest") {
  Trace trace = even_steps(1500);
  trace.steps[700].end_ns += 3000;
  const Result result = result_of(std::move(trace));
  const StepGraph graph = step_graph(result);
  REQUIRE(graph.columns.size() == 500);
  const GraphColumn& column = graph.columns[233];
  CHECK(column.first == 699);
  CHECK(column.last == 701);
  CHECK(column.mean_ns == Approx(2000));
  CHECK(column.slowest_ns == 4000);
  CHECK(column.opens->index == 700);
  CHECK(column.rows_ns.value()[Category::host_ops] == Approx(500));
  CHECK(column.rows_ns.value()[Category::unattributed] == Approx(1500));
}

TEST_CASE("ledgers of a window of steps stand on their own samples") {
  Trace trace = even_steps(2);
  trace.steps[0].index = 5;
  trace.steps[1].index = 6;
  Result result = result_of(std::move(trace));
  result.samples_ns.assign(10, 1000);
  for (const GraphColumn& column : step_graph(result).columns) {
    const bool traced = column.first == 5 || column.first == 6;
    CHECK(column.rows_ns.has_value() == traced);
    CHECK((column.opens != nullptr) == traced);
  }
}

TEST_CASE("a traced pass has columns of its own, and the measured steps have no ledger") {
  Trace trace = even_steps(3);
  for (Step& step : trace.steps) step.phase = Phase::traced;
  Result result = result_of(std::move(trace));
  result.traced_pass = {3, 1000};
  const StepGraph graph = step_graph(result);
  REQUIRE(graph.columns.size() == 6);
  CHECK_FALSE(graph.columns[2].rows_ns);
  CHECK(graph.columns[3].phase == Phase::traced);
  CHECK(graph.columns[3].rows_ns);
}

TEST_CASE("the steady-state cut falls in the warm-up or among batched samples") {
  Result result;
  result.warmup = {.samples_ns = {9, 5, 1, 1}, .calls = 4, .steady_from = 2};
  result.samples_ns.assign(6, 1);
  result.calls_per_sample = 10;
  CHECK(step_graph(result).steady_at == 2.0);
  result.warmup.steady_from = 34;
  CHECK(step_graph(result).steady_at == 7.0);
}

TEST_CASE("a trace over the budget keeps its first, typical and slowest steps whole") {
  Trace trace = even_steps(1000);
  trace.steps[900].end_ns += 3000;
  const auto windows = choose_windows(trace, {&trace.steps[3], &trace.steps[900]}, 240);
  const Layout layout = lay_out(trace, windows);
  CHECK(layout.steps >= 15);
  CHECK(layout.events == 10 * layout.steps);
  CHECK(layout.events + layout.steps <= 240);
  for (const Step* step :
       {&std::as_const(trace).steps[0], typical_step(trace), &std::as_const(trace).steps[900]}) {
    CHECK(touches(windows, step->start_ns, step->start_ns));
  }
}

TEST_CASE("of a step that alone is over the budget, the beginning is kept") {
  const Trace trace = even_steps(1);
  const Layout layout = lay_out(trace, choose_windows(trace, {}, 4));
  CHECK(layout.steps == 1);
  CHECK(layout.events == 4);
}

TEST_CASE("however events overlap, each is on one lane, and a lane's are disjoint and in order") {
  std::mt19937 random{GENERATE(range(1U, 20U))};
  Trace trace = even_steps(2);
  for (int i = 0; i < 300; ++i) {
    const Ns start = static_cast<Ns>(random() % 11'000);
    trace.events.push_back({start, start + static_cast<Ns>(random() % 5000)});
  }
  const Layout layout = lay_out(trace, choose_windows(trace, {}, 1000));
  std::int64_t events = 0;
  Ns ledger_ns = 0;
  for (const Lane& lane : layout.lanes) {
    const auto overlap = [](const Slice& a, const Slice& b) { return a.end_ns > b.start_ns; };
    CHECK(std::ranges::adjacent_find(lane.slices, overlap) == lane.slices.end());
    events += lane.holds == "events" ? std::ssize(lane.slices) : 0;
    for (const Slice& slice : lane.slices) {
      ledger_ns += lane.holds == "ledger" ? slice.end_ns - slice.start_ns : 0;
    }
  }
  CHECK(events + layout.too_deep == 320);
  CHECK(ledger_ns == 2000);
}

}  // namespace
}  // namespace stepbench::html
