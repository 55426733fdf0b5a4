#include "stepbench/harness/loop/loop_profiler.hpp"

#include <thread>

#include "stepbench/harness/loop/manual_timer.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/host/span.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"

using namespace stepbench;

namespace {

std::int64_t count_of(const Result& result, std::string_view op) {
  const auto found = std::ranges::find(result.ops, op, &Op::name);
  return found == result.ops.end() ? 0 : found->count;
}

Result profile(StepWindow window, int steps) {
  LoopProfiler profiler{{.window = window}};
  profiler.resume();
  for (int i = 0; i < steps; ++i) {
    {
      const Span span{"step " + std::to_string(i)};
    }
    profiler.step();
  }
  return profiler.finish();
}

}  // namespace

TEST_CASE("a loop's ledger is of its window, and its time of as many steps before") {
  const Result result = profile({500, 520}, 600);
  REQUIRE(result.steps.size() == 21);
  CHECK(result.steps.front().index == 500);
  CHECK(result.samples_ns.size() == 21);
  CHECK(result.ops.size() == 21);
  CHECK(count_of(result, "step 520") == 1);
  CHECK(result.first_call);
}

TEST_CASE("a loop that ends early or has its window at the start says so") {
  const auto says = [](const Result& result, std::string_view words) {
    return result.notes.at(0).find(words) != std::string::npos;
  };
  const Result before = profile({500, 520}, 10);
  CHECK((says(before, "opened") && before.samples_ns.size() == 8 && before.steps.size() == 8));
  const Result within = profile({20, 29}, 23);
  CHECK((says(within, "closed") && within.steps.size() == 3));
  const Result at_start = profile({0, 3}, 10);
  CHECK((says(at_start, "steps 5 to 9, untraced") && at_start.samples_ns.size() == 5));
  CHECK(profile({5, 9}, 0).stats.n == 0);
  CHECK_THROWS_AS(profile({9, 5}, 0), InputError);
}

TEST_CASE("a paused step keeps its parts, and a discarded one loses them") {
  LoopProfiler profiler{{.window = {0, 1}}};
  profiler.resume();
  {
    const Span span{"discarded"};
  }
  profiler.discard();
  profiler.resume();
  {
    const Span span{"kept"};
  }
  profiler.pause();
  {
    const Span span{"paused"};
  }
  profiler.step();  // ignored
  profiler.resume();
  {
    const Span span{"kept"};
  }
  profiler.step();
  profiler.step();

  const Result result = profiler.finish();
  REQUIRE(result.steps.size() == 2);
  CHECK(result.ops.size() == 1);
  CHECK(count_of(result, "kept") == 2);
  CHECK(total_ns(result.steps[0].ledger_ns) == result.steps[0].wall_ns);
  CHECK(result.traced_pass->median_ns == static_cast<double>(total_ns(result.ledger_ns)) / 2);
}

TEST_CASE("traced steps never give the step time") {
  struct Switch final : Tracer {
    void start() override { on = true; }
    void stop(Trace& /*trace*/) override { on = false; }
    bool on = false;
  };
  const auto tracer = std::make_shared<Switch>();
  LoopProfiler profiler{
      {.window = {1, 6}, .tracers = [&] { return std::vector<std::shared_ptr<Tracer>>{tracer}; }}};
  std::string traced;
  for (profiler.resume(); !profiler.window_closed(); profiler.step())
    traced += tracer->on ? 'T' : '-';
  CHECK(traced == "TTTTTTT-------");
  const Result result = profiler.finish();
  CHECK((result.stats.n == 6 && result.steps.size() == 6 && result.steps.front().index == 1));

  const Result cut_short = profile({0, 3}, 4);
  CHECK((cut_short.stats.n == 0 && cut_short.steps.size() == 4 && !cut_short.throughput));
}

TEST_CASE("the time for which a loop pauses is reported, with what ran in it") {
  using namespace std::chrono_literals;
  const bool discards = GENERATE(false, true);
  LoopProfiler profiler{{.window = {10, 19}}};
  for (profiler.resume(); !profiler.window_closed(); profiler.step()) {
    discards ? profiler.discard() : profiler.pause();
    {
      const Span span{"load", Category::input};
      testing::spin(3ms);
    }
    profiler.resume();
  }
  const Result result = profiler.finish();
  REQUIRE(result.between_steps);
  CHECK(result.between_steps->per_step_ns() >= 3e6);
  CHECK(result.between_steps->ledger_ns[Category::input] >= 29'000'000);
  CHECK(count_of(result, "load") == 0);
  CHECK_THAT(find_finding(result, "time_between_steps")->message, MENTIONS("'load'"));
  CHECK(profile({10, 19}, 20).between_steps->total_ns == 0);
}

TEST_CASE("a manual timer reports the time between its steps") {
  CallableWorkload workload{[] {}};
  ManualTimer timer{workload};
  timer.step_ns();
  testing::spin(std::chrono::milliseconds{2});
  timer.step_ns();
  CHECK(timer.between_steps_ns() >= 2e6);
}
