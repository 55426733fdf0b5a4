#include <cmath>
#include <csignal>
#include <stepbench/findings/findings.hpp>
#include <stepbench/stepbench.hpp>
#include <thread>

#include "stepbench/harness/machine.hpp"
#include "stepbench/harness/timing/load_meter.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"
#include "tests/testing/files.hpp"

using namespace stepbench;
using namespace stepbench::testing;
using namespace std::chrono_literals;

namespace {

// Runs steps that take `cost(call, ns since the first)` on the fake clock.
template <class Cost>
Result run_costing(const RunOptions& options, Cost cost) {
  const Ns start = fake_now_ns;
  int call = 0;
  return run(on_fake_clock(options), [&] { fake_now_ns += cost(call++, fake_now_ns - start); });
}

}  // namespace

TEST_CASE("fixed counts make exactly that many calls, and warm-up stays out of the statistics") {
  const Result result =
      run_costing({.warmup = 2, .iters = 3}, [](int call, Ns) { return 10 * (call + 1); });
  CHECK(result.warmup.samples_ns == std::vector<double>{10, 20});
  CHECK(result.samples_ns == std::vector<double>{30, 40, 50});
  CHECK(result.first_call->wall_ns == 10);
  CHECK(result.stats.median_ns == 40);
  CHECK_FALSE(result.warmup.steady.has_value());
}

TEST_CASE("waiting for queued work is part of the step") {
  const Result result =
      run(on_fake_clock({.warmup = 1, .iters = 3}), [] {}, [] { fake_now_ns += 10'000'000; });
  CHECK(result.stats.median_ns == 10'000'000);
}

TEST_CASE("a step that throws leaves the samples so far") {
  const Result result = run_costing({.warmup = 2, .iters = 10}, [](int call, Ns) {
    return call == 6 ? throw std::runtime_error("out of cheese") : 100;
  });
  CHECK(result.samples_ns.size() == 4);
  CHECK_FALSE(result.complete);
  CHECK(result.error == "out of cheese");
  CHECK(result.findings.front().code == "incomplete");
  CHECK_THROWS_AS(std::rethrow_exception(result.exception), std::runtime_error);
}

TEST_CASE("a signal to stop leaves the samples so far, and does not touch the next run") {
  const auto before = std::signal(SIGINT, SIG_DFL);  // a test runner has a handler of its own
  const Result result = run_costing({.warmup = 0, .iters = 10}, [](int call, Ns) {
    return 100 + (call == 3 ? std::raise(SIGINT) : 0);
  });
  CHECK(result.samples_ns.size() == 4);
  CHECK(result.stop_reason == "interrupted");
  CHECK(run_costing({.warmup = 0, .iters = 10}, [](int, Ns) { return 100; }).complete);
  std::signal(SIGINT, before);
}

TEST_CASE("bad options are refused before any call") {
  const RunOptions options = GENERATE(RunOptions{.iters = 0}, RunOptions{.warmup = -1},
                                      RunOptions{.iters = 10, .trace_steps = StepWindow{5, 10}});
  CHECK_THROWS_AS(run(options, [] { FAIL("called"); }), InputError);
}

TEST_CASE("a step that speeds up after 150 ms gets its steady value") {
  const Ns fast = GENERATE(2'000, 100'000, 5'000'000);
  const Result result = run_costing(
      {.iters = 50}, [&](int, Ns time) { return time < 150'000'000 ? 2 * fast : fast; });
  CHECK(result.stats.max_ns == static_cast<double>(fast));
  CHECK(result.warmup.steady == true);
  CHECK(static_cast<double>(*result.warmup.steady_from) ==
        Approx(75e6 / static_cast<double>(fast)).epsilon(0.05));
}

TEST_CASE("a fixed warm-up that is too short says what would do") {
  const Result result = run_costing({.warmup = 5, .iters = 100},
                                    [](int call, Ns) { return call < 40 ? 300'000 : 100'000; });
  CHECK(result.warmup.steady == false);
  CHECK(result.warmup.steady_from == 40);
  CHECK_THAT(find_finding(result, "warmup_too_short")->remedy, MENTIONS("--warmup 51"));
}

TEST_CASE("a step that keeps slowing down has no steady state, and the caps end the run") {
  const Result result = run_costing({.precision = 1e-6, .max_warmup = 1s, .max_time = 200ms},
                                    [](int call, Ns) { return 1'000'000 + 5000 * call; });
  CHECK(result.warmup.shape == "rising");
  CHECK(result.stop_reason == "time_cap");
  CHECK(find_finding(result, "no_steady_state") != nullptr);
}

TEST_CASE("a step whose state grows is reported as drifting, with its rate and no interval") {
  const Result result =
      run_costing({.warmup = 5, .iters = 100}, [](int call, Ns) { return 20'000 + 1000 * call; });
  CHECK(result.warmup.drift_ns == 1000);
  CHECK_FALSE(result.stats.median_ci_ns);
  const Finding* finding = find_finding(result, "no_steady_state");
  REQUIRE(finding != nullptr);
  CHECK_THAT(finding->message, MENTIONS("drifting: it rises by 1.00 µs"));
  CHECK_THAT(finding->remedy, MENTIONS("reset"));
}

TEST_CASE("the interval of a step that drifts slightly spans the drift") {
  const Result result =
      run_costing({.warmup = 0, .iters = 100}, [](int call, Ns) { return 1'000'000 + 300 * call; });
  CHECK(result.warmup.steady == false);
  CHECK(result.stats.median_ci_ns->contains(result.stats.min_ns));
  CHECK(result.stats.median_ci_ns->contains(result.stats.max_ns));
}

TEST_CASE("an automatic warm-up waits out a decay of a few percent") {
  const Result result = run_costing({}, [](int, Ns time) {
    return static_cast<Ns>(1e6 * (1 + 0.06 * std::exp(-static_cast<double>(time) / 5e8)));
  });
  CHECK(result.stats.median_ns == Approx(1e6).epsilon(0.005));
  CHECK(result.warmup.steady == true);
}

TEST_CASE("a small transient after a fixed warm-up is reported if it exceeds the precision") {
  const auto cost = [](int call, Ns) { return call < 65 ? 1'040'000 : 1'000'000; };
  CHECK(find_finding(run_costing({.warmup = 5, .iters = 100}, cost), "warmup_too_short"));
  CHECK(run_costing({.warmup = 5, .iters = 100, .precision = 0.05}, cost).warmup.steady == true);
}

TEST_CASE("a long warm-up does not hide a shift within the measured steps") {
  const Result result = run_costing({.warmup = 3000, .iters = 100}, [](int call, Ns) {
    return call < 3060 ? 1'000'000 : 1'060'000;
  });
  CHECK(result.warmup.shape == "rising");
  CHECK_FALSE(result.warmup.drift_ns);
}

TEST_CASE("short steps are batched when the count is automatic, and flagged when it is not") {
  const Result batched = run_costing({.warmup = 10, .max_time = 1ms}, [](int, Ns) { return 7; });
  CHECK(batched.calls_per_sample >= 100);
  CHECK(batched.stats.median_ns == 7);
  CHECK(find_finding(run_costing({.warmup = 10, .iters = 10}, [](int, Ns) { return 7; }),
                     "short_step") != nullptr);
}

TEST_CASE("only the load on the CPUs that we may use counts") {
  const std::string stat =
      "cpu  1110 0 3 900 9 0 0 4\ncpu0 1000 0 1 0 3 0 0 0\ncpu1 100 0 1 300 3 0 0 0\n"
      "cpu2 10 0 1 600 3 0 0 4\nintr 5 5 5";
  CHECK(busy_ticks(stat, {2}) == 15);
  CHECK(busy_ticks(stat, {1, 2}) == 116);
  CHECK(busy_ticks(stat, {16, 17, 18}) == 1117);  // a container that renumbers its CPUs
}

TEST_CASE("a machine's quota, governor, load and build each get their warning") {
  const TempFolder root;
  root.write("proc/self/cgroup", "0::/pod/job\n");
  root.write("sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
  root.write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  root.write("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave\n");
  Result result;
  result.machine = describe_machine(root.path());
  CHECK(result.machine->cpu_quota == 0.5);
  result.machine->other_load = static_cast<double>(result.machine->cpus);
  result.machine->optimized = false;
  draw_findings(result);
  for (const char* code : {"cpu_quota", "frequency_scaling", "busy_machine", "debug_build"}) {
    CHECK(find_finding(result, code) != nullptr);
  }
  Result quiet;
  quiet.machine = Machine{.cpus = 4, .governor = "performance", .other_load = 0.1};
  draw_findings(quiet);
  CHECK(quiet.findings.empty());
}

TEST_CASE("parameters are typed, and a wrong one is named") {
  const std::vector<Parameter> declared{
      {"batch", 128, "", {}, 1, 512}, {"mode", "train", "", {"train", "predict"}}, {"rate", 0.5}};
  const Parameters parameters{declared, {{"batch", "32"}}};
  CHECK(parameters.integer("batch") == 32);
  CHECK(parameters.text("mode") == "train");
  CHECK_THROWS_AS(parameters.integer("rate"), Error);
  CHECK_THROWS_WITH((Parameters{declared, {{"bach", "1"}}}), MENTIONS("'batch'"));
  CHECK_THROWS_WITH((Parameters{declared, {{"batch", "0"}}}), MENTIONS("1..512"));
  CHECK_THROWS_WITH((Parameters{declared, {{"mode", "prdict"}}}), MENTIONS("'predict'"));
}

TEST_CASE("an automatic traced pass ends when it has taken too much memory") {
  struct Hoarder final : Tracer {
    bool on = false;
    std::vector<std::vector<char>> kept;
    void start() override { on = true; }
    void stop(Trace& /*trace*/) override { kept.clear(); }
  };
  const auto hoarder = std::make_shared<Hoarder>();
  const Result result =
      run({.warmup = 0, .iters = 20, .calls_per_sample = 1, .tracers = {hoarder}}, [&] {
        if (!hoarder->on) return;
        hoarder->kept.emplace_back(std::size_t{64} << 20U, 'x');
        std::this_thread::sleep_for(50ms);  // as long as the pass waits between looks at the memory
      });
  REQUIRE(result.traced_pass.has_value());
  CHECK(result.traced_pass.value_or(TracedPass{}).steps < 12);
  REQUIRE(result.notes.size() == 1);
  CHECK_THAT(result.notes.front(), MENTIONS("512 MiB"));
}
