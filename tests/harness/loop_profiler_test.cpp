#include "stepbench/harness/loop/loop_profiler.hpp"

#include <thread>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/host/span.hpp"
#include "tests/testing/catch.hpp"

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
  CHECK((says(at_start, "tracers' cost") && at_start.samples_ns.size() == 4));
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
  CHECK(profiler.window_closed());

  const Result result = profiler.finish();
  REQUIRE(result.steps.size() == 2);
  CHECK(result.ops.size() == 1);
  CHECK(count_of(result, "kept") == 2);
  CHECK(total_ns(result.steps[0].ledger_ns) == result.steps[0].wall_ns);
  CHECK(result.samples_ns[0] == static_cast<double>(result.steps[0].wall_ns));
}
