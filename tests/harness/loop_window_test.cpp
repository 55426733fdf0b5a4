#include "stepbench/harness/loop/loop_window.hpp"

#include <cmath>
#include <functional>

#include "stepbench/harness/finish.hpp"
#include "stepbench/result/step_shares.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

struct MadeLoop {
  std::int64_t steps = 5000;
  bool may_move = false;
  bool length_known = false;
};

// What the profiler does with a window of steps 30 to 49, for steps of `cost_ms`.
Result result_of_loop(MadeLoop loop, const std::function<double(std::int64_t)>& cost_ms) {
  LoopWindow window{{30, 49}, default_trace_cap_bytes};
  Measurement measurement;
  Trace& trace = measurement.trace.emplace();
  const TrackId track = trace.add_track({"main", TrackRole::step});
  LoopTimes times_ns;
  std::int64_t index = 0;
  for (Ns now = 0; index < loop.steps && !window.closed_at(index); ++index) {
    if (loop.may_move && index + 1 == window.traced().first)
      window.wait_for_warmup(times_ns, 0.01,
                             loop.length_known ? std::optional{loop.steps} : std::nullopt);
    const Ns wall_ns = std::llround(1e6 * cost_ms(index));
    times_ns[index] = static_cast<double>(wall_ns);
    trace.steps.push_back({now, now + wall_ns, track, window.phase_of(index), index});
    if (cost_ms(index) > 100)
      trace.events.push_back(
          {now + 2'000'000, now + wall_ns, trace.names.intern("evaluate"), track});
    now += wall_ns;
  }
  measurement.items.emplace();
  window.add_times(times_ns, index, measurement);
  return finish(std::move(measurement));
}

double slow_decay_ms(std::int64_t step) {
  return 2 + 4 * std::exp(-static_cast<double>(step) / 100);
}

}  // namespace

TEST_CASE("the default window waits until the loop has settled") {
  const Result result = result_of_loop({.may_move = true}, slow_decay_ms);
  CHECK(result.stats.median_ns == Approx(2e6).epsilon(0.01));
  CHECK(result.warmup.steady == true);
  CHECK(result.steps.size() == 20);
  CHECK(result.steps.front().index < 1200);
}

TEST_CASE("the default window stays where it is if waiting would not help") {
  const auto first_of = [](const std::function<double(std::int64_t)>& cost_ms) {
    return result_of_loop({.may_move = true}, cost_ms).steps.front().index;
  };
  CHECK(first_of([](std::int64_t step) { return step < 2 ? 90 : 2; }) == 30);
  CHECK(first_of([](std::int64_t step) { return step % 2 == 0 ? 9 : 2; }) == 30);
  CHECK(first_of([](std::int64_t step) { return 2 + static_cast<double>(step) / 10; }) == 30);
}

TEST_CASE("a loop that has not settled by its window says so") {
  Result result;
  SECTION("the user fixed the window") { result = result_of_loop({}, slow_decay_ms); }
  SECTION("the loop ends first") {
    result = result_of_loop({.steps = 400, .may_move = true}, slow_decay_ms);
    CHECK(result.stats.median_ns < 2.1e6);
  }
  SECTION("the loop's length is known") {
    result = result_of_loop({.steps = 200, .may_move = true, .length_known = true}, slow_decay_ms);
    CHECK((result.traced_pass && result.steps.back().index == 199));
  }
  SECTION("it never settles") {
    result = result_of_loop({.may_move = true}, [](std::int64_t step) {
      return 20 * std::exp(-static_cast<double>(step) / 1000);
    });
    CHECK(result.steps.front().index == 2000);
  }
  CHECK(find_finding(result, "no_steady_state") != nullptr);
}

TEST_CASE("an evaluation is named, and left out of the step time, the throughput and the ledger") {
  const std::int64_t at = GENERATE(9, 20, 30, 40, 49);
  const Result result = result_of_loop({.may_move = true}, [&](std::int64_t step) {
    return step == 0 ? 90 : step == at ? 202 : 2;
  });
  CHECK(result.throughput->per_second == Approx(500));
  CHECK(work_step_ns(result) == Approx(2e6));
  REQUIRE(result.set_apart.size() == 1);
  CHECK(result.set_apart[0].index == at);
  CHECK_THAT(find_finding(result, "step_set_apart")->message, MENTIONS("'evaluate'"));
}

TEST_CASE("a cost that recurs every few steps stays in the mean") {
  const std::int64_t every = GENERATE(range(2, 21));
  for (std::int64_t offset = 0; offset < every; ++offset) {
    const Result result =
        result_of_loop({}, [&](std::int64_t step) { return step % every == offset ? 42 : 2; });
    CAPTURE(every, offset);
    CHECK(result.set_apart.empty());
    CHECK(result.stats.max_ns == 42e6);
  }
}

TEST_CASE("an evaluation is set apart from a loop that also has a recurring cost") {
  const Result result = result_of_loop({}, [](std::int64_t step) {
    return step == 41 ? 202 : step % 4 == 0 ? 10 : 2;
  });
  CHECK(result.set_apart.size() == 1);
  CHECK(result.stats.mean_ns == Approx(4e6));
}

TEST_CASE("a periodic cost that cannot move the mean does not lengthen a loop's samples") {
  const Result result = result_of_loop({.may_move = true},
                                       [](std::int64_t step) { return step % 3 == 0 ? 2.1 : 2.0; });
  CHECK((result.samples_ns.size() == 20 && result.steps.size() == 20));
}

TEST_CASE("a loop's samples, and its default window, hold whole periods") {
  const std::int64_t period = GENERATE(3, 8, 16, 25);
  const Result result = result_of_loop({.may_move = true}, [&](std::int64_t step) {
    return step % period == period - 1 ? 2.0 + 2 * static_cast<double>(period) : 2.0;
  });
  CHECK(result.periodic_costs.at(0).period == period);
  CHECK(result.throughput.value().per_second == Approx(250));
  CHECK(result.stats.mean_ns == Approx(4e6));
  CHECK(result.set_apart.empty());
  CHECK(std::ssize(result.steps) % period == 0);
  CHECK(find_finding(result, "passes_differ") == nullptr);
}
