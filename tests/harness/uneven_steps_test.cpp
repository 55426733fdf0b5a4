// Runs of steps that are not all alike.

#include <future>
#include <stepbench/stepbench.hpp>

#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"

using namespace stepbench;
using namespace std::chrono_literals;
using testing::fake_now_ns;
using testing::load_on_fake_clock;
using testing::on_fake_clock;

namespace {

// Slows every step while it is on.
struct SlowingTracer final : Tracer {
  void start() override { cost_ns = 1'000'000; }
  void stop(Trace& /*trace*/) override { cost_ns = 0; }
  Ns cost_ns = 0;
};

// The ledger means nothing on this clock, but the passes' times do.
RunOptions with_traced_pass(RunOptions options, std::shared_ptr<Tracer> tracer) {
  options = on_fake_clock(std::move(options));
  options.trace = true;
  options.tracers = {std::move(tracer)};
  return options;
}

auto costly_every(int period, Ns extra_ns) {
  return
      [=, call = 0]() mutable { fake_now_ns += 1'000'000 + (++call % period == 0 ? extra_ns : 0); };
}

struct GrowingCache final : Workload {
  void reset() override {
    fake_now_ns += 5'000'000;
    entries = 0;
  }
  void step() override { fake_now_ns += 100 * ++entries; }
  Ns entries = 0;
};

}  // namespace

TEST_CASE("a run reports a periodic cost, and both of its passes cover whole periods") {
  const int period = GENERATE(2, 7, 30, 130);
  const Result result = run(with_traced_pass({}, std::make_shared<SlowingTracer>()),
                            costly_every(period, Ns{1'000'000} * period));
  REQUIRE(result.periodic_costs.size() == 1);
  CHECK(result.periodic_costs[0].period == period);
  CHECK(result.periodic_costs[0].extra_ns == Approx(1e6 * period));
  CHECK(result.stats.mean_ns == Approx(2e6));
  CHECK(result.traced_pass.value().steps % period == 0);
  CHECK(find_finding(result, "periodic_cost") != nullptr);
  CHECK(find_finding(result, "passes_differ") == nullptr);
}

TEST_CASE("a checkpoint in every thousandth step halves the throughput") {
  const Result result = run(on_fake_clock({}), costly_every(1000, 1'000'000'000));
  CHECK(result.throughput.value().per_second == Approx(500));
  CHECK(result.periodic_costs.at(0).period == 1000);
}

TEST_CASE("data that runs out while a run looks for periods ends it with the samples so far") {
  const Result result = run(on_fake_clock({}), [batches = 500]() mutable {
    if (batches-- == 0) throw OutOfData("no more");
    fake_now_ns += 2'000'000;
  });
  CHECK((result.complete && result.stop_reason == "precision"));
  CHECK(result.warmup.calls + result.stats.n == 500);
}

TEST_CASE("a stall that only the traced pass meets is reported") {
  const Result result =
      run(with_traced_pass({.warmup = 5, .iters = 50}, std::make_shared<SlowingTracer>()),
          costly_every(80, 1'000'000'000));
  CHECK_THAT(find_finding(result, "passes_differ")->message,
             MENTIONS("One traced step took 1.00 s"));
}

TEST_CASE("tracing is blamed for its own cost, and not for growing state or longer batches") {
  const auto tracer = std::make_shared<SlowingTracer>();
  const auto run_of = [&](auto step_ns) {
    Ns call = 0;
    return run(with_traced_pass({.warmup = 5, .iters = 100}, tracer),
               [&] { fake_now_ns += step_ns(call++); });
  };
  const Result slowed = run_of([&](Ns) { return 1'000'000 + tracer->cost_ns; });
  CHECK(slowed.tracing_overhead.value() == Approx(1));
  CHECK(find_finding(slowed, "passes_differ") == nullptr);

  const Ns border = GENERATE(105, 106, 110, 140);
  for (const Result& result :
       {run_of([](Ns call) { return 100'000 * (call + 1); }),
        run_of([&](Ns call) { return call < border ? 1'000'000 : 5'000'000; })}) {
    CHECK(result.tracing_overhead.value() < 0.05);
    CHECK(find_finding(result, "tracing_overhead") == nullptr);
    CHECK(find_finding(result, "passes_differ") != nullptr);
  }

  const Result both =
      run_of([&](Ns call) { return (call < border ? 500'000 : 2'000'000) + tracer->cost_ns; });
  CHECK(both.tracing_overhead.value() == Approx(0.5));
}

TEST_CASE(
    "reset runs before every call of a run, a comparison and a latency run, and is not timed") {
  GrowingCache cache;
  GrowingCache other;
  const Result alone = run(on_fake_clock({}), cache);
  CHECK((alone.stats.min_ns == 100 && alone.stats.max_ns == 100 && alone.calls_per_sample == 1));

  const Result compared = compare(
      {.budget = 2s, .trace = false, .clock = [] { return fake_now_ns; }}, {&cache, &other});
  CHECK((compared.arms.at(1).stats.min_ns == 100 && compared.arms.at(1).stats.max_ns == 100));

  const Result served =
      measure_latency(load_on_fake_clock({.scenario = "offline", .run = {.iters = 50}}),
                      [] { return std::make_unique<GrowingCache>(); });
  CHECK(served.stats.max_ns == 100);
}

TEST_CASE("the throughput counts the items that the steps report") {
  auto step = [call = 0]() mutable {
    const int tokens = ++call % 2 == 0 ? 100 : 900;
    count_items(tokens, "tokens");
    fake_now_ns += Ns{1000} * tokens;
  };
  const auto check = [](const Result& result) {
    CHECK(result.throughput.value().per_second == Approx(1e6).epsilon(0.01));
    CHECK(result.throughput.value().unit == "tokens");
  };
  check(run(on_fake_clock({.warmup = 3, .iters = 50}), step));
  auto first = step;
  auto second = step;
  check(compare({.budget = 2s, .trace = false, .clock = [] { return fake_now_ns; }}, first, second)
            .arms.at(1));
  const MakeWorkload make = [&] {
    return std::make_unique<CallableWorkload<std::function<void()>>>(step);
  };
  for (const char* scenario : {"single", "offline"})
    check(measure_latency(load_on_fake_clock({.scenario = scenario, .run = {.iters = 50}}), make));
}

TEST_CASE("batched calls have no percentiles, and single ones show the tail") {
  auto step = [call = 0]() mutable { fake_now_ns += ++call % 50 == 0 ? 20'000 : 50; };
  const Result batched = run(on_fake_clock({}), step);
  REQUIRE(batched.calls_per_sample > 1);
  CHECK((batched.stats.percentiles.empty() && !batched.stats.p90_ns && !batched.stats.p99_ns));
  CHECK(run(on_fake_clock({.iters = 1000}), step).stats.p99_ns == 20'000);
}

TEST_CASE("a step ends when every future in its ranges, tuples and optionals has") {
  const auto later = [] { return std::async(std::launch::deferred, [] { fake_now_ns += 1000; }); };
  const Result result = run(on_fake_clock({.warmup = 1, .iters = 3}), [&] {
    std::vector<std::future<void>> list;
    list.push_back(later());
    list.push_back(later());
    return std::tuple{0.5, std::move(list), std::optional{later()}};
  });
  CHECK(result.stats.median_ns == 3000);
}
