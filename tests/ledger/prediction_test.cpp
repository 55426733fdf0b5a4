#include <random>

#include "stepbench/ledger/figures/figures.hpp"
#include "stepbench/ledger/prediction/predict.hpp"
#include "stepbench/ledger/prediction/refused.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/made_trace.hpp"

using namespace stepbench;
using prediction::Edit;
using prediction::feed_step;
using prediction::parse_change;
using testing::MadeTrace;

namespace {

// The result of a synthetic trace, as if another profiler had recorded it.
Result imported_result(const MadeTrace& made) {
  Measurement measurement = new_measurement("analyze", "made");
  measurement.source = Imported{{.format = "kineto", .steps_from = "marks"}};
  for (const Step& step : made.trace.steps)
    measurement.samples_ns.push_back(static_cast<double>(step.wall_ns()));
  measurement.trace = made.trace;
  return figures_of(std::move(measurement));
}

Prediction predicted(const Result& result, std::string_view change,
                     const prediction::Circumstances& given = {}) {
  const prediction::Recording recording{&result, result.trace.get()};
  return predict(prediction::Model{result, {&recording, 1}, given, 100'000}, parse_change(change));
}

double predicted_us(const Result& result, std::string_view change,
                    const prediction::Circumstances& given = {}) {
  return predicted(result, change, given).step_ns / 1000;
}

// The step's thread works for 400 µs, and then waits for two workers that need 900 and 600.
MadeTrace forked() {
  MadeTrace made;
  const TrackId second = made.trace.add_track({.role = TrackRole::worker, .id = 3});
  for (Ns at = 0; at < 3000; at += 1000) {
    made.step(at, at + 1000, Phase::measured);
    made.add("before", at, at + 100);
    made.add("own", at + 100, at + 500);
    made.add("join", at + 500, at + 1000, Category::wait);
    made.add("long", at + 100, at + 1000, Category::host_ops, MadeTrace::worker);
    made.add("short", at + 100, at + 700, Category::host_ops, second);
  }
  return made;
}

// The result of a synthetic trace, as if it were the traced pass of a run.
Result run_of(const MadeTrace& made, double measured_us, std::optional<Pace> pace = {}) {
  Measurement measurement = new_measurement("run", "made");
  measurement.pace = std::move(pace);
  measurement.samples_ns.assign(20, 1000 * measured_us);
  for (const Step& step : made.trace.steps)
    measurement.traced_samples_ns.push_back(static_cast<double>(step.wall_ns()));
  measurement.trace = made.trace;
  return figures_of(std::move(measurement));
}

// Traced steps of 1,200 µs whose 100 ops each cost the tracer 2, beside measured steps.
Result traced_beside(double measured_us) {
  MadeTrace made;
  for (Ns at = 0; at < 3600; at += 1200) {
    made.step(at, at + 1200);
    for (Ns op = 0; op < 100; ++op) made.add("small", at + 6 * op, at + 6 * op + 6);
    made.add("large", at + 600, at + 1200);
  }
  made.cost("small", 2, 0);
  return run_of(made, measured_us);
}

// The host works for 600 µs a step and runs ahead of the device, which needs 1,000. In the listed
// steps the host needs 1,200 more, for its own work or for lack of a CPU.
Result with_slow_host(const std::vector<int>& slow_steps, bool preempted) {
  MadeTrace made;
  Ns host = 0;
  Ns device = 0;
  for (int i = 0; i < 12; ++i) {
    const Ns extra = 1200 * std::ranges::count(slow_steps, i);
    const Ns end = host + 600 + extra;
    made.add("work", host, end - 5);
    device = std::max(end, device) + 1000;
    made.kernel("kernel", end - 5, device - 1000, device);
    made.step(host, end, Phase::traced, OsUsage{.preempted_ns = preempted ? 1000 * extra : 0});
    host = end;
  }
  return run_of(made, 1000, Pace{.pacing = "loop"});
}

// Steps of 200 µs at step pace, whose kernel ends after 150. The harness's wait needs 40 more to
// return. With `reads_result`, the step itself waits first, and then runs an op of 30 µs.
Result at_step_pace(bool reads_result) {
  MadeTrace made;
  const auto sync = [&](Ns start, Ns end) {
    made.add("cuCtxSynchronize", start, end, Category::wait).correlation = ++made.launches;
  };
  for (Ns at = 0; at < 800; at += 200) {
    made.step(at, at + 200);
    made.add("work", at, at + 45);
    made.kernel("kernel", at + 45, at + 50, at + 150);
    sync(at + 50, at + (reads_result ? 150 : 190));
    if (!reads_result) continue;
    made.add("log", at + 150, at + 180);
    sync(at + 180, at + 181);
  }
  return run_of(made, 200, Pace{.pacing = "step"});
}

}  // namespace

TEST_CASE("a change is split only where another edit follows the plus") {
  using enum Edit::Action;
  CHECK(parse_change(" workers=4 + no-sync ").edits ==
        std::vector<Edit>{{no_sync}, {workers, "", 4}});
  CHECK(parse_change("remove=operator+(a, b)+pinned").edits ==
        std::vector<Edit>{{remove, "operator+(a, b)"}, {pinned}});
  CHECK(parse_change("speed=aten::mm:2.5x").edits == std::vector<Edit>{{speed, "aten::mm", 2.5}});
  CHECK(parse_change("speed=train.py:12:1e+1").edits ==
        std::vector<Edit>{{speed, "train.py:12", 10}});
  CHECK(parse_change("save=host:1.5 ms").edits == std::vector<Edit>{{save, "host", 1.5e6}});
  for (const char* wrong :
       {"", "+", "pinned+", "pinned=1", "remove", "remove=", "speed=a", "speed=:2", "speed=a:0",
        "speed=a:-1", "speed=a:nan", "speed=aten::mm", "save=a:3", "workers=-1", "workers=1.5",
        "workers=1+workers=2", "prefech"}) {
    CAPTURE(wrong);
    CHECK_THROWS_AS(parse_change(wrong), InputError);
  }
  CHECK_THROWS_AS(parse_change("remove=" + std::string(prediction::longest_change, 'x')),
                  InputError);
}

TEST_CASE("any text is a change or an InputError, and a name comes back as it was written") {
  const std::vector<std::string> pieces{"remove", "speed", "save", "workers", "pinned",
                                        "=",      "+",     ":",    "2",       "ms",
                                        " ",      "*",     "é",    "\xff",    "a.b"};
  std::mt19937 random{19};
  int accepted = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string text;
    for (auto left = random() % 7; left > 0; --left) text += pieces[random() % pieces.size()];
    try {
      accepted += parse_change(text).edits.empty() ? 0 : 1;
    } catch (const InputError& error) {
      REQUIRE_FALSE(std::string_view{error.what()}.empty());
    }
    std::erase(text, '+');
    const std::string name = "x" + text + "+y";
    REQUIRE(parse_change("speed=" + name + ":3+no_sync").edits.front().what == name);
  }
  CHECK(accepted > 100);
}

TEST_CASE("a fed step is limited by itself, by its producers or by the CPUs") {
  using Limit = prediction::Fed::Limit;
  const auto fed = [](std::int64_t workers, double cpu_ns, std::optional<double> cpus) {
    const auto [step_ns, limit] =
        feed_step({.parallel_ns = 30, .cpu_ns = cpu_ns, .workers = workers}, {10, 10}, cpus);
    return std::pair{step_ns, limit};
  };
  CHECK(fed(1, 30, {}) == std::pair{30.0, Limit::producers});
  CHECK(fed(4, 30, {}) == std::pair{10.0, Limit::step});
  CHECK(fed(4, 30, 2) == std::pair{20.0, Limit::cpus});
  CHECK(fed(4, 0, 2) == std::pair{10.0, Limit::step});
}

TEST_CASE("a slow batch stalls the step only if the queue is too short to cover it") {
  prediction::Supply supply{.parallel_ns = 8, .depth = 1, .pattern = {0, 0, 0, 4}};
  CHECK(feed_step(supply, {10}, {}).step_ns == Approx((3 * 10 + 32) / 4.0));
  supply.depth = 4;
  CHECK(feed_step(supply, {10}, {}).step_ns == Approx(10));
}

TEST_CASE("hidden work gains nothing, and a gain ends at the next thread's limit") {
  const Result result = imported_result(forked());
  CHECK(predicted_us(result, "remove=before") == Approx(900));
  CHECK(predicted_us(result, "remove=short") == Approx(1000));
  CHECK(predicted_us(result, "speed=long:1.2") == Approx(850));
  CHECK(predicted_us(result, "speed=long:9") == Approx(700));
  CHECK(predicted(result, "speed=long:9").limit.ends_with("short"));
  CHECK(predicted_us(result, "remove=long+remove=short") == Approx(500));
  CHECK(predicted_us(result, "speed=short:0.5") == Approx(1300));
}

TEST_CASE("a worker that the step never had to wait for still limits it") {
  MadeTrace made;
  for (Ns at = 0; at < 3000; at += 1000) {
    made.step(at, at + 1000, Phase::measured);
    made.add("before", at, at + 200);
    made.add("own", at + 200, at + 999);
    made.add("helper", at + 200, at + 600, Category::host_ops, MadeTrace::worker);
  }
  CHECK(predicted_us(imported_result(made), "remove=own") == Approx(601));
}

TEST_CASE("the tracer's cost is no gain, and a replay that misses the measured step is refused") {
  CHECK(predicted_us(traced_beside(1000), "remove=small") == Approx(600));
  const Prediction close = predicted(traced_beside(1000), "remove=large");
  const Prediction off = predicted(traced_beside(930), "remove=large");
  CHECK(close.step_ns == Approx(400'000));
  CHECK(off.range_ns.high - off.range_ns.low > 1.3 * (close.range_ns.high - close.range_ns.low));
  CHECK_THROWS_AS(predicted(traced_beside(850), "remove=large"), prediction::Refused);
}

TEST_CASE("a rare stall by another program is no part of the host's work") {
  const auto after = [](const std::vector<int>& slow_steps, bool preempted) {
    return predicted_us(with_slow_host(slow_steps, preempted), "speed=kernel:5");
  };
  CHECK(after({}, true) == Approx(600).epsilon(0.02));
  CHECK(after({6}, true) == Approx(600).epsilon(0.02));
  CHECK(after({6}, false) == Approx(700).epsilon(0.02));
  CHECK(after({3, 6, 9}, true) == Approx(900).epsilon(0.02));
}

TEST_CASE("no_sync leaves the harness's wait at step pace, with its time to return") {
  CHECK(predicted_us(at_step_pace(false), "no_sync") == Approx(200));
  CHECK(predicted_us(at_step_pace(true), "no_sync") == Approx(170).epsilon(0.01));
}

TEST_CASE("input that waits needs no CPU, and input that computes does") {
  for (const bool waits : {true, false}) {
    MadeTrace made;
    for (Ns at = 0; at < 120'000; at += 40'000) {
      made.step(at, at + 40'000, Phase::measured);
      made.add("load", at, at + 30'000, Category::input);
      if (waits) made.off_cpu(at, at + 30'000);
      made.add("model", at + 30'000, at + 40'000);
    }
    CHECK(predicted_us(imported_result(made), "workers=4", {.cpus = 2}) ==
          Approx(waits ? 10'000 : 20'000).epsilon(0.01));
  }
}

TEST_CASE("on random traces, less work never makes a longer step") {
  std::mt19937 random{7};
  const auto up_to = [&](Ns most) { return static_cast<Ns>(random() % most); };
  for (int trial = 0; trial < 300; ++trial) {
    MadeTrace made;
    std::array<Ns, 2> free_us{};
    Ns now = 0;
    for (int step = 0; step < 3; ++step) {
      const Ns start = now;
      for (int i = 0; i < 12; ++i) {
        const Ns length = 1 + up_to(60);
        made.add("op", now, now + length);
        now += length;
        const auto stream = static_cast<TrackId>(up_to(2));
        const Ns begins = std::max(free_us[stream], now + 8) + up_to(3);
        made.kernel("kernel", now, begins, free_us[stream] = begins + up_to(200),
                    MadeTrace::stream + stream);
        now += 5;
        if (up_to(4) == 0)
          made.add("helper", now - up_to(5), now + up_to(4), Category::host_ops, MadeTrace::worker);
        if (up_to(6) != 0) continue;
        const Ns until = std::max(now, free_us[stream]) + 2;
        made.add("cudaStreamSynchronize", std::exchange(now, until), until, Category::wait)
            .correlation = ++made.launches;
      }
      made.step(start, now, Phase::measured);
    }
    CAPTURE(trial);
    const Result result = imported_result(made);
    const double same_us = predicted_us(result, "speed=op:1");
    for (const char* change :
         {"speed=op:2", "speed=kernel:2", "no_sync", "remove=kernel", "remove=op+no_sync"}) {
      CAPTURE(change);
      const Prediction made_shorter = predicted(result, change);
      REQUIRE(made_shorter.step_ns <= 1001 * same_us);
      REQUIRE(made_shorter.range_ns.low < made_shorter.step_ns);
      REQUIRE(made_shorter.step_ns < made_shorter.range_ns.high);
    }
    REQUIRE(predicted_us(result, "speed=kernel:2") >= same_us / 2);
  }
}
