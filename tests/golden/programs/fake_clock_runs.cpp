// Measurements on a fake clock, which give the same result every time.
//
//   fake_clock_runs          lists the cases
//   fake_clock_runs CASE     prints that case's result.json

#include <algorithm>
#include <iostream>
#include <map>
#include <random>
#include <stdexcept>
#include <stepbench/stepbench.hpp>

#include "tests/testing/fake_clock.hpp"

namespace {

using namespace stepbench;
using namespace std::chrono_literals;
using testing::fake_now_ns;
using testing::on_fake_clock;

/// A step of `ns` plus up to 4% of jitter. The first call takes 30 times as long, and the next 11
/// take twice as long.
auto settling_step(Ns ns) {
  return [ns, call = 0, random = std::minstd_rand{1}]() mutable {
    const Ns factor = call == 0 ? 30 : call < 12 ? 2 : 1;
    ++call;
    fake_now_ns += factor * ns + static_cast<Ns>(random() % 1000) * ns / 25'000;
  };
}

auto constant_step(Ns ns) {
  return [ns] { fake_now_ns += ns; };
}

class Training final : public Workload {
 public:
  void set_up() override { fake_now_ns += 7'000'000; }
  void step() override { step_(); }
  void wait() override { fake_now_ns += 50'000; }
  Metrics metrics() override { return {{"loss", 0.25}}; }
  WorkloadTraits traits() const override { return {.items_per_step = 32, .items = "examples"}; }

 private:
  std::function<void()> step_ = settling_step(1'000'000);
};

Result run_workload() {
  Training training;
  return run(on_fake_clock({.warmup = 15, .iters = 40, .name = "training"}), training);
}

Result run_with_outliers() {
  return run(on_fake_clock({.warmup = 3, .iters = 60}), [call = 0]() mutable {
    ++call;
    fake_now_ns += call == 20 || call == 27 || call == 58 ? 9'000'000 : 1'000'000;
  });
}

Result run_with_periodic_cost() {
  return run(on_fake_clock({.warmup = 3, .iters = 60}),
             [call = 0]() mutable { fake_now_ns += ++call % 20 == 0 ? 9'000'000 : 1'000'000; });
}

Result run_failing() {
  return run(on_fake_clock({.warmup = 15, .iters = 40}),
             [call = 0, step = settling_step(1'000'000)]() mutable {
               if (++call == 30) throw std::runtime_error{"the loss is not finite"};
               step();
             });
}

// The order of the blocks is drawn afresh in each comparison, so these steps have no jitter.
Result compare_steps(Ns first_ns, Ns second_ns) {
  return compare({.budget = 400ms,
                  .names = {"old", "new"},
                  .trace = false,
                  .clock = [] { return fake_now_ns; }},
                 constant_step(first_ns), constant_step(second_ns));
}

LatencyOptions warm_load(LatencyOptions options) {
  options.run = {.warmup = 15};
  return testing::load_on_fake_clock(options);
}

MakeWorkload serving(Ns ns) {
  return
      [ns] { return std::make_unique<CallableWorkload<std::function<void()>>>(settling_step(ns)); };
}

Result latency(const LatencyOptions& options) {
  return measure_latency(warm_load(options), serving(1'000'000));
}

const std::map<std::string, Result (*)()>& cases() {
  static const std::map<std::string, Result (*)()> all{
      {"run_fixed_counts", run_workload},
      {"run_automatic_counts", [] { return run(on_fake_clock({}), settling_step(5'000'000)); }},
      {"run_short_warmup",
       [] { return run(on_fake_clock({.warmup = 1, .iters = 60}), settling_step(1'000'000)); }},
      {"run_batched_calls",
       [] {
         return run(on_fake_clock({.warmup = 15, .iters = 30, .calls_per_sample = 100}),
                    settling_step(20'000));
       }},
      {"run_with_outliers", run_with_outliers},
      {"run_with_periodic_cost", run_with_periodic_cost},
      {"run_failing", run_failing},
      {"compare_slower", [] { return compare_steps(2'000'000, 2'200'000); }},
      {"compare_same", [] { return compare_steps(2'000'000, 2'000'000); }},
      {"latency_single", [] { return latency({.duration = 100ms}); }},
      {"latency_offline", [] { return latency({.scenario = "offline", .duration = 100ms}); }},
      {"latency_server", [] { return latency({.rate = 600, .duration = 300ms}); }},
      {"latency_overloaded", [] { return latency({.rate = 2000, .duration = 200ms}); }},
      {"latency_slo_missed",
       [] { return latency({.rate = 800, .duration = 200ms, .slo = parse_slo("p90=1.5ms")}); }},
      {"latency_rate_search",
       [] { return latency({.duration = 200ms, .slo = parse_slo("p90=3ms")}); }},
      {"latency_sweep",
       [] {
         return sweep_latency(warm_load({.duration = 100ms}),
                              {{"slow", {}, serving(2'000'000)}, {"fast", {}, serving(1'000'000)}});
       }},
  };
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2) {
    write_json(cases().at(argv[1])(), std::cout);
  } else {
    for (const auto& entry : cases()) std::cout << entry.first << '\n';
  }
}
