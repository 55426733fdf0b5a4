// Real time passes here. A busy machine can only lengthen a planted cost, so each test asks that
// the row has at least what was planted, and that rows where nothing was planted have next to
// nothing.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <stepbench/harness/timing/step_log.hpp>
#include <stepbench/stepbench.hpp>
#include <thread>

#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"

using namespace stepbench;
using namespace std::chrono_literals;
using std::this_thread::sleep_for;
using testing::spin;

namespace {

double least_ms(const Result& result, Category row) {
  Ns least = std::numeric_limits<Ns>::max();
  for (const StepLedger& step : result.steps)
    least = std::min(least, step.ledger_ns[row].value_or(0));
  return static_cast<double>(least) / 1e6;
}

double mean_ms(const Result& result, Category row) { return row_per_step_ns(result, row) / 1e6; }

}  // namespace

TEST_CASE("planted spans land in their rows, and a group claims nothing") {
  const Result result = run({.warmup = 1, .iters = 20}, [] {
    const Span group{"forward", Category::group};
    {
      const Span span{"load", Category::input};
      const Span nested{"decode"};
      spin(1ms);
    }
    {
      const Span span{"copy", Category::transfer};
      spin(500us);
    }
    const Span span{"matmul"};
    spin(2ms);
  });
  CHECK(least_ms(result, Category::input) == Approx(1).margin(0.2));
  CHECK(least_ms(result, Category::transfer) == Approx(0.5).margin(0.2));
  CHECK(least_ms(result, Category::host_ops) >= 1.99);
  CHECK(least_ms(result, Category::unattributed) < 0.1);
  CHECK_FALSE(result.ledger_ns[Category::device_ops]);
  CHECK(find_finding(result, "input_bound") != nullptr);
}

TEST_CASE("a sleep outside any span is wait, and a spin there stays unattributed") {
  const Result asleep = run({.warmup = 1, .iters = 10}, [] { sleep_for(3ms); });
  CHECK(mean_ms(asleep, Category::wait) >= 2.5);
  CHECK_FALSE(asleep.ledger_ns[Category::input]);

  const Result spinning = run({.warmup = 1, .iters = 10}, [] {
    {
      const Span span{"load", Category::input};
      sleep_for(3ms);
    }
    spin(1ms);
  });
  CHECK(mean_ms(spinning, Category::wait) < 0.1);
  CHECK(mean_ms(spinning, Category::unattributed) + mean_ms(spinning, Category::preempted) >= 0.95);
}

TEST_CASE("context switches are left to a traced pass, and counters stand in if it never comes") {
  struct Idle final : Tracer {
    void start() override {}
    void stop(Trace& /*trace*/) override {}
  };
  const int failing_call = GENERATE(-1, 5);
  int call = 0;
  const Result result = run({.warmup = 0, .iters = 10, .tracers = {std::make_shared<Idle>()}}, [&] {
    if (call++ == failing_call) throw std::runtime_error("planted");
    sleep_for(3ms);
  });
  CHECK(result.traced_pass.has_value() == (failing_call < 0));
  CHECK(mean_ms(result, Category::wait) >= 2.5);
  const Ns first_step_end = result.trace->steps.front().end_ns;
  CHECK(std::ranges::none_of(result.trace->events,
                             [&](const Event& event) { return event.start_ns < first_step_end; }));
}

TEST_CASE("counters rest after a step too short for them, and never describe the wrong step") {
  StepLog log{10};
  for (const Ns wall_ns : {50, 5000, 5000}) {
    log.begin();
    log.end({.start_ns = 1, .end_ns = 1 + wall_ns});
  }
  CHECK(log.steps()[0].os.value().cpu_ns == 50);
  CHECK_FALSE(log.steps()[1].os);
  CHECK(log.steps()[2].os);
}

TEST_CASE("a rival on the same CPU shows as preempted", "[threads]") {
  Result result;
  std::jthread{[&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    const std::jthread rival{[](const std::stop_token& stop) {
      while (!stop.stop_requested()) spin(100us);
    }};
    result = run({.warmup = 0, .iters = 10}, [] { spin(20ms); });
  }}.join();
  CHECK(share_of(result.ledger_ns, Category::preempted) > 0.25);
  CHECK(share_of(result.ledger_ns, Category::wait) < 0.05);
}

TEST_CASE("queued work is waited for, and a worker's op fills the step's gap", "[threads]") {
  const Result result = run({.warmup = 1, .iters = 5}, [] {
    return std::async(std::launch::async, [] {
      const Span span{"queued"};
      sleep_for(10ms);
    });
  });
  CHECK(result.stats.min_ns >= 10e6);
  CHECK(least_ms(result, Category::host_ops) >= 9.9);
}

TEST_CASE("only the window is traced") {
  const Result result = run({.warmup = 5, .iters = 600, .trace_steps = StepWindow{500, 520}},
                            [] { const Span span{"op"}; });
  CHECK(result.samples_ns.size() == 600);
  CHECK(result.steps.size() == 21);
  CHECK(result.steps.front().index == 500);
  CHECK(result.ops.at(0).count == 21);
}

TEST_CASE("steps whose spans were dropped get no ledger, and that is said") {
  Result result = run({.warmup = 0, .iters = 20, .trace_cap_bytes = 256 << 10}, [] {
    for (int i = 0; i < 200; ++i) const Span span{"op"};
  });
  CHECK(result.samples_ns.size() == 20);
  CHECK(result.quality["dropped_spans"] > 0);
  CHECK(result.ops.at(0).count == 200 * std::ssize(result.steps));
  CHECK(result.quality["steps_without_ledger"] == 20 - std::ssize(result.steps));
  CHECK(find_finding(result, "trace_overflow") != nullptr);
}

TEST_CASE("a slow first call is put down to its page faults and its compilation") {
  constexpr std::size_t size = 16 << 20;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, size, MADV_NOHUGEPAGE);
  bool first = true;
  const Result result = run({.warmup = 1, .iters = 20}, [&] {
    if (!std::exchange(first, false)) return spin(10us);
    const Span span{"jit", Category::compile};
    std::memset(memory, 1, size);
  });
  munmap(memory, size);
  CHECK(result.first_call->os->minor_faults >= 256);
  CHECK(result.first_call->memory_growth_bytes >= size / 2);
  CHECK_THAT(result.first_call->causes.at(0), MENTIONS("compiling"));
  CHECK_THAT(find_finding(result, "slow_first_call")->message, MENTIONS("memory grew"));
}
