#include "stepbench/workloads/pipeline/pipeline.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "stepbench/harness/run/run.hpp"
#include "stepbench/ledger/predict_pipelines.hpp"
#include "stepbench/workloads/mnist/batches.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"

using namespace stepbench;
using namespace std::chrono_literals;
using Numbers = std::vector<std::int64_t>;

namespace {

template <class T>
std::vector<T> all_of(const data::Pipeline<T>& pipeline) {
  std::vector<T> elements;
  for (auto reader = pipeline.read(); auto element = reader.next();)
    elements.push_back(std::move(*element));
  return elements;
}

auto counting(std::atomic<int>& calls) {
  return [&calls](std::int64_t value) {
    ++calls;
    return value;
  };
}

}  // namespace

TEST_CASE("batch keeps or drops the remainder, and repeat joins epochs") {
  CHECK(all_of(data::range(5).batch(2)) == std::vector<Numbers>{{0, 1}, {2, 3}, {4}});
  CHECK(all_of(data::range(5).batch(2, true)).size() == 2);
  CHECK(all_of(data::range(3).repeat(2).batch(4)) == std::vector<Numbers>{{0, 1, 2, 0}, {1, 2}});
  CHECK(all_of(data::range(0).repeat()).empty());
  CHECK(all_of(data::from_vector<std::string>({"a", "bc"}).map("size", [](const std::string& text) {
          return text.size();
        })) == std::vector<std::size_t>{1, 2});
  CHECK_THROWS_AS(data::range(5).batch(0), InputError);
}

TEST_CASE("shuffle permutes, differently in each epoch, whatever the batch size") {
  const auto shuffled = data::range(100).shuffle(20, 3).repeat(2);
  const Numbers both = all_of(shuffled);
  const Numbers first(both.begin(), both.begin() + 100);
  CHECK(std::ranges::is_permutation(first, all_of(data::range(100))));
  CHECK_FALSE(std::ranges::is_sorted(first));
  CHECK(first != Numbers(both.begin() + 100, both.end()));
  CHECK(all_of(shuffled.batch(200)).at(0) == both);
}

TEST_CASE("a cache computes once, unless the pass was cut short or exceeds the cap") {
  std::atomic<int> calls{0};
  const auto work = data::range(100).map("work", counting(calls));
  const auto cached = work.cache();
  cached.read().next();
  CHECK(all_of(cached.repeat(3)).size() == 300);
  CHECK(calls == 101);

  calls = 0;
  const auto capped = work.cache(99 * sizeof(std::int64_t));
  CHECK(all_of(capped.repeat(3)).size() == 300);
  CHECK(calls == 300);
  CHECK_FALSE(capped.fill_cache()->fits);
  CHECK(data::bytes_of(std::make_shared<std::vector<float>>(1000)) >= 4000);
}

TEST_CASE("a parallel map keeps the order, with elements that can only move", "[threads]") {
  const auto boxed = data::range(300).map(
      "box",
      [](std::int64_t value) {
        if (value % 7 == 0) std::this_thread::yield();
        return std::make_unique<std::int64_t>(value);
      },
      4);
  const auto values =
      boxed.prefetch(3).map("open", [](std::unique_ptr<std::int64_t> box) { return *box; });
  CHECK(all_of(values) == all_of(data::range(300)));
}

TEST_CASE("an error arrives in its place, naming the stage and the record", "[threads]") {
  const std::size_t threads = GENERATE(1, 3);
  auto reader = data::range(100)
                    .map(
                        "decode",
                        [](std::int64_t value) {
                          return value == 42 ? throw std::runtime_error("bad PNG") : value;
                        },
                        threads)
                    .cache()
                    .batch(10)
                    .prefetch()
                    .read();
  for (std::int64_t batch = 0; batch < 4; ++batch) REQUIRE(reader.next()->front() == 10 * batch);
  CHECK_THROWS_WITH(reader.next(), "input stage 'decode' failed on record 42: bad PNG");
  CHECK_THROWS_AS(reader.next(), data::PipelineError);
}

TEST_CASE("stopping early ends an endless pipeline, paused or not", "[threads]") {
  std::atomic<int> calls{0};
  const auto endless = data::range(50)
                           .map("work", counting(calls), 2)
                           .prefetch(2)
                           .repeat()
                           .shuffle(500)
                           .batch(4)
                           .prefetch();
  for (int taken = 0; taken < 30; ++taken) {
    auto reader = endless.read();
    for (int i = 0; i < taken / 2; ++i) REQUIRE(reader.next());
    if (taken % 2 == 0) reader.pause();
  }
  const int at_end = calls;
  std::this_thread::sleep_for(5ms);
  CHECK(calls == at_end);
}

TEST_CASE("a paused prefetcher gets no batches for free", "[threads]") {
  std::atomic<int> calls{0};
  auto reader = data::range(1000)
                    .map("slow",
                         [&](std::int64_t value) {
                           std::this_thread::sleep_for(1ms);
                           return counting(calls)(value);
                         })
                    .prefetch(1000)
                    .read();
  reader.next();
  reader.pause();
  const int at_pause = calls;
  std::this_thread::sleep_for(30ms);
  CHECK(calls <= at_pause + 1);
  CHECK(reader.next() == 1);
}

TEST_CASE("the prefetcher has its own track, a depth counter and an arrow to each step",
          "[threads]") {
  auto reader =
      data::range(1000).map("decode", [](std::int64_t value) { return value; }).prefetch(2).read();
  const Result result = run({.warmup = 5, .iters = 20}, [&] { reader.next(); });
  const Trace& trace = *result.trace;
  REQUIRE(trace.links.size() >= 20);
  CHECK(trace.tracks[trace.links.back().from_track].name == "prefetch");
  CHECK(trace.tracks[trace.links.back().from_track].role == TrackRole::background);
  CHECK(trace.tracks[trace.links.back().to_track].role == TrackRole::step);
  CHECK(std::ranges::max(trace.counters, {}, &CounterSample::value).value <= 2);
}

TEST_CASE("a diagnosis names the stage that limits the step") {
  const auto pipeline = data::range(1000)
                            .map("decode",
                                 [](std::int64_t value) {
                                   testing::spin(500us);
                                   return value;
                                 })
                            .batch(4);
  auto reader = pipeline.read();
  Result result = run({.warmup = 1, .iters = 20}, [&] { reader.next(); });
  pipeline.diagnose(result);
  CHECK(result.input->limiting_stage == "decode");
  CHECK(result.predicted_step_ns["cache"] < result.predicted_step_ns["naive"] / 4);
}

TEST_CASE("predictions allow for the CPUs at hand") {
  const auto predict = [](std::int64_t cpus) {
    Result result;
    result.machine = Machine{.cpus = cpus};
    result.steps = {{.wall_ns = 1000}};
    result.steps[0].ledger_ns[Category::input] = 700;
    predict_pipelines({.pipeline = "naive", .stages = {{"read", 600, true}, {"batch", 100, false}}},
                      1, result);
    return result;
  };
  using Times = std::map<std::string, double>;
  CHECK(predict(2).predicted_step_ns ==
        Times{{"naive", 1000}, {"cache", 400}, {"prefetch", 700}, {"cache+prefetch", 300}});
  CHECK(predict(1).predicted_step_ns ==
        Times{{"naive", 1000}, {"cache", 400}, {"prefetch", 1000}, {"cache+prefetch", 400}});
  CHECK(predict(1).input->best_pipeline == "cache");
}

TEST_CASE("all four MNIST pipelines give the same batches, across epochs", "[threads]") {
  mnist::Dataset dataset = mnist::synthetic_dataset();
  dataset.train_count = 100;
  const auto batches = [&](bool cache, bool prefetch) {
    auto reader =
        mnist::training_batches(dataset, {.batch = 64, .cache = cache, .prefetch = prefetch})
            .read();
    std::vector<std::pair<math::Floats, std::vector<std::uint8_t>>> seen(5);
    for (auto& [pixels, labels] : seen) {
      const mnist::BatchPointer batch = *reader.next();
      pixels = batch->pixels;
      labels = batch->labels;
    }
    return seen;
  };
  const auto naive = batches(false, false);
  CHECK((batches(true, false) == naive && batches(false, true) == naive &&
         batches(true, true) == naive));
}
