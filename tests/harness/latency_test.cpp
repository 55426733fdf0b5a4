#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <stepbench/stepbench.hpp>
#include <thread>

#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"

using namespace stepbench;
using namespace std::chrono_literals;
using testing::fake_now_ns;

namespace {

constexpr Ns service_ns = 1'000'000;

template <class Step>
MakeWorkload each(Step step) {
  return [step] { return std::make_unique<CallableWorkload<Step>>(step); };
}

LatencyOptions faked(LatencyOptions options) {
  options.run = {.warmup = 1, .iters = options.run.iters};
  return testing::load_on_fake_clock(options);
}

const MakeWorkload constant = each([] { fake_now_ns += service_ns; });

}  // namespace

TEST_CASE("queueing is that of an M/D/1 queue") {
  const double load = GENERATE(0.3, 0.6, 0.8);
  const Result result =
      measure_latency(faked({.rate = load * 1000, .run = {.iters = 300'000}}), constant);
  const Latency& latency = *result.latency;
  CHECK(latency.queueing->mean_ns == Approx(load / (2 * (1 - load)) * service_ns).epsilon(0.06));
  CHECK(latency.service->max_ns == service_ns);
  CHECK(latency.lateness->max_ns == 0);
  CHECK(result.stats.mean_ns == Approx(latency.queueing->mean_ns + service_ns));
  CHECK(*latency.utilisation == Approx(load));
  CHECK_FALSE(latency.overloaded);
}

TEST_CASE("one stall shows in every query that it delayed") {
  int call = 0;
  const Result result =
      measure_latency(faked({.rate = 500, .duration = 5s}),
                      each([&] { fake_now_ns += ++call == 1000 ? 100 * service_ns : service_ns; }));
  // 50 arrive during the stall, and as many again while that backlog is worked off.
  const auto delayed =
      std::ranges::count_if(result.samples_ns, [](double ns) { return ns > 10 * service_ns; });
  CHECK(delayed > 60);
  CHECK(delayed < 140);
  CHECK(*result.stats.p99_ns > 50 * service_ns);
  CHECK_FALSE(result.latency->overloaded);
}

TEST_CASE("a rate that cannot be sustained is overloaded, and the run still ends") {
  const Ns start = fake_now_ns;
  const Result result =
      measure_latency(faked({.rate = GENERATE(1100.0, 1e9), .duration = 2s}), constant);
  CHECK(find_finding(result, "overloaded") != nullptr);
  CHECK(result.latency->queries_per_second == Approx(1000).epsilon(0.05));
  CHECK(fake_now_ns - start < 4'000'000'000);
}

TEST_CASE("the search finds the highest rate that meets the SLO") {
  // In an M/D/1 queue, p99 is five service times at a load of about 0.57.
  const Result found =
      measure_latency(faked({.duration = 40s, .slo = parse_slo("p99=5ms")}), constant);
  CHECK(*found.latency->slo->highest_rate == Approx(570).epsilon(0.1));
  CHECK(found.latency->slo->met);

  const Result none = measure_latency(faked({.slo = parse_slo("p99=500us")}), constant);
  CHECK_FALSE(none.latency->slo->highest_rate);
  CHECK(find_finding(none, "slo_missed") != nullptr);
}

TEST_CASE("an SLO lengthens the default duration, and is refused one that is too short") {
  const Result result = measure_latency(faked({.rate = 10, .slo = parse_slo("p99=5ms")}), constant);
  CHECK(result.stats.n == 299);
  CHECK(result.latency->slo->met);
  CHECK_THROWS_WITH(
      measure_latency(faked({.rate = 10, .duration = 1s, .slo = parse_slo("p99=5ms")}), constant),
      MENTIONS("30s"));
}

TEST_CASE("a run ends at its duration whatever the rate") {
  const double rate = GENERATE(0.001, 0.1, 3.0, 900.0, 5000.0, 1e12);
  const Ns start = fake_now_ns + 201 * service_ns;  // after the single queries
  const Result result = measure_latency(faked({.rate = rate, .duration = 4s}), constant);
  CHECK(fake_now_ns - start >= 3'990'000'000);
  CHECK(fake_now_ns - start <= 4'260'000'000);
  CHECK(result.stats.n + result.latency->unserved == std::max(std::llround(4 * rate), 1LL));
}

TEST_CASE("one pause is a tail latency and no overload, however long it is") {
  const Ns pause_ns = GENERATE(800'000'000LL, 4'800'000'000LL, 60'000'000'000LL);
  int call = 0;
  const Result result =
      measure_latency(faked({.rate = 100, .duration = 5s, .slo = parse_slo("p99=50ms")}),
                      each([&] { fake_now_ns += ++call == 500 ? pause_ns : service_ns; }));
  CHECK_FALSE(result.latency->overloaded);
  CHECK(*result.latency->utilisation == Approx(0.1));
  CHECK(result.stats.max_ns >= static_cast<double>(pause_ns));
  CHECK_FALSE(result.latency->slo->met);  // also where those that it delayed were never served
}

TEST_CASE("one pause does not lower the rate that a search finds") {
  const int pause_at = GENERATE(100, 400);  // among the single queries, or in the first trial
  int call = 0;
  const Result result =
      measure_latency(faked({.slo = parse_slo("p99=20ms")}),
                      each([&] { fake_now_ns += ++call == pause_at ? 800'000'000 : service_ns; }));
  CHECK(*result.latency->slo->highest_rate > 700);
}

TEST_CASE("the rate that a search reports has passed a run of its own") {
  // The step becomes half as slow again once the search is nearly over, as when a CPU gets hot.
  const Ns hot_from = fake_now_ns + 5'000'000'000;
  const Result result = measure_latency(
      faked({.slo = parse_slo("p99=10ms")}),
      each([&] { fake_now_ns += fake_now_ns < hot_from ? service_ns : 3 * service_ns / 2; }));
  const RateTrial& last = result.latency->trials.back();
  CHECK((last.confirmation && last.met));
  CHECK(result.latency->slo->highest_rate == last.rate);
  CHECK(result.latency->rate == last.rate);
  CHECK(last.rate < 1000 / 1.5);
}

TEST_CASE("a sweep names the setting with the most throughput within the SLO") {
  struct Batched final : Workload {
    Batched(int size, Ns cost) : size{size}, cost{cost} {}
    void step() override { fake_now_ns += cost; }
    WorkloadTraits traits() const override { return {static_cast<double>(size), "examples"}; }
    int size;
    Ns cost;
  };
  const auto setting = [](const char* name, int size, Ns cost) {
    return SweepSetting{
        name, {}, [=] { return std::make_unique<Batched>(size, cost * service_ns); }};
  };
  const Result result = sweep_latency(
      faked({.slo = parse_slo("p99=5ms")}),
      {setting("1", 1, 1), setting("8", 8, 3), setting("poor", 4, 4), setting("32", 32, 8)});
  const std::vector<SweepPoint>& points = result.latency->sweep;
  CHECK(points.at(1).best);
  CHECK(result.stats.median_ns == 3 * service_ns);
  CHECK_FALSE(points.at(2).on_frontier);
  CHECK(points.at(3).on_frontier);
  CHECK(points.at(3).meets_slo == false);
}

TEST_CASE("the tail is put down to the op and the page faults that were planted") {
  int call = 0;
  const Result result = measure_latency({.run = {.warmup = 0, .iters = 100}}, each([&] {
                                          {
                                            const Span span{"usual"};
                                          }
                                          const Span span{"rehash"};
                                          if (++call != 50) return;
                                          constexpr std::size_t size = 64 << 20;
                                          void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                                          madvise(memory, size, MADV_NOHUGEPAGE);
                                          std::memset(memory, 1, size);
                                          munmap(memory, size);
                                        }));
  const std::vector<TailCause>& causes = result.latency->tail->causes;
  CHECK(std::ranges::count(causes, "rehash", &TailCause::name) == 1);
  CHECK(std::ranges::count(causes, "usual", &TailCause::name) == 0);
}

TEST_CASE("each worker has a workload of its own, and every query is served once", "[threads]") {
  const std::string scenario = GENERATE("server", "offline");
  std::atomic<int> made{0};
  const Result result =
      measure_latency({.scenario = scenario,
                       .rate = scenario == "server" ? std::optional{2000.0} : std::nullopt,
                       .concurrency = 3,
                       .run = {.warmup = 1, .iters = 90}},
                      [&] {
                        ++made;
                        return each([] {
                          const Span span{"answer"};
                          std::this_thread::sleep_for(1ms);
                        })();
                      });
  CHECK(made == 3);
  CHECK(result.samples_ns.size() == 90);
  CHECK(result.ops.at(0).count == 90);
  CHECK(result.trace->tracks.size() == 3);
}

TEST_CASE("a query that throws leaves the queries before it, and no verdict on the SLO") {
  const std::optional<double> rate = GENERATE(std::optional{100.0}, std::optional<double>{});
  int call = 0;  // the prelude makes about 200
  const Result result = measure_latency(
      faked({.rate = rate, .duration = 5s, .slo = parse_slo("p90=50ms")}), each([&] {
        fake_now_ns += ++call == 300 ? throw std::runtime_error{"lost the model"} : service_ns;
      }));
  CHECK(result.error == "lost the model");
  CHECK(result.stats.n > 50);
  CHECK(result.latency->service->max_ns == service_ns);
  CHECK_FALSE(result.latency->slo->met);
  CHECK_FALSE(result.latency->slo->measured_ns);
  CHECK(result.latency->trials.empty());
  CHECK(find_finding(result, "slo_missed") == nullptr);
}

TEST_CASE("a second worker that cannot be made leaves what the first one measured") {
  int made = 0;
  const Result result = measure_latency(faked({.rate = 100, .concurrency = 2}), [&] {
    return ++made == 2 ? throw std::bad_alloc{} : constant();
  });
  CHECK_FALSE(result.complete);
  CHECK_THROWS_AS(std::rethrow_exception(result.exception), std::bad_alloc);
  CHECK(result.latency->scenario == "single");
  CHECK(result.stats.median_ns == service_ns);
}

TEST_CASE("queries that one worker's failure held up do not count as latency", "[threads]") {
  std::atomic<int> made = 0;
  std::atomic<bool> held = false;
  std::atomic<bool> failing = false;
  // The second worker's fifth query blocks the first worker's next one, and then throws.
  const Result result = measure_latency(
      {.scenario = "offline", .concurrency = 2, .duration = 60s, .run = {.warmup = 0}}, [&] {
        return each([&, second = made++ == 1, call = 0]() mutable {
          if (second && ++call == 5) {
            failing = true;
            while (!held) std::this_thread::yield();
            throw std::runtime_error{"broken"};
          }
          std::this_thread::sleep_for(1ms);
          if (failing && !held.exchange(true)) const Span span{"held up"};
        })();
      });
  CHECK(result.error == "broken");
  CHECK(result.stats.n >= 4);
  CHECK(std::ssize(result.steps) == result.stats.n);
  CHECK(std::ranges::count(result.ops, "held up", &Op::name) == 0);
}
