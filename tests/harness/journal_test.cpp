#include "stepbench/harness/journal/journal.hpp"

#include <random>
#include <set>

#include "stepbench/harness/compare/compare.hpp"
#include "stepbench/harness/latency/measure_latency.hpp"
#include "stepbench/harness/loop/loop_profiler.hpp"
#include "stepbench/harness/recovery/recover.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/support/errors.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"

using namespace stepbench;

namespace {

struct OpenJournal {
  testing::TempFolder temporary;
  OutputFolder folder{temporary.path()};
  Journal journal{&folder, "step"};

  Result recovered() const { return recover(journal::read_contents(journal.descriptor()), "gone"); }
};

void some_work() {
  for (const Ns until = now_ns() + 5'000; now_ns() < until;) {
  }
}

Result journaled_run(Journal& journal, std::int64_t iters) {
  return run({.warmup = 3, .iters = iters, .trace = false, .journal = &journal}, [] {});
}

Result journaled_loop(Journal& journal, std::int64_t steps, StepWindow window) {
  LoopProfiler profiler{{.window = window, .journal = &journal}};
  profiler.resume();
  for (std::int64_t i = 0; i < steps; ++i) profiler.step();
  return profiler.finish();
}

Result journaled_comparison(Journal& journal) {
  CallableWorkload first{some_work};
  CallableWorkload second{some_work};
  return compare({.budget = std::chrono::milliseconds{50}, .run = {.journal = &journal}},
                 {&first, &second});
}

Result journaled_load(Journal& journal) {
  return measure_latency({.rate = 5000, .run = {.warmup = 2, .iters = 60, .journal = &journal}},
                         [] { return std::make_unique<CallableWorkload<void (*)()>>(some_work); });
}

}  // namespace

TEST_CASE("a journal holds a run's samples, over many blocks") {
  OpenJournal open;
  const Result whole = journaled_run(open.journal, 40'000);
  const Result recovered = open.recovered();
  CHECK(recovered.samples_ns == whole.samples_ns);
  CHECK(recovered.warmup.samples_ns == whole.warmup.samples_ns);
  CHECK((!recovered.complete && recovered.error == "gone"));
}

TEST_CASE("a journal holds the samples of a loop, in its window or long before it") {
  const auto [steps, first] = GENERATE(std::pair{25, 20}, std::pair{10'000, 1'000'000});
  OpenJournal open;
  const Result whole = journaled_loop(open.journal, steps, {first, first + 9});
  CHECK(whole.samples_ns.size() >= 10);
  CHECK(open.recovered().samples_ns == whole.samples_ns);
}

TEST_CASE("a journal holds the turns of a comparison, and the queries of a load") {
  OpenJournal open;
  SECTION("turns") {
    const Result whole = journaled_comparison(open.journal);
    const Result recovered = open.recovered();
    REQUIRE(recovered.arms.size() == 2);
    CHECK(recovered.arms[1].name == "B");
    CHECK(std::ranges::includes(
        std::multiset(recovered.arms[1].samples_ns.begin(), recovered.arms[1].samples_ns.end()),
        std::multiset(whole.arms[1].samples_ns.begin(), whole.arms[1].samples_ns.end())));
  }
  SECTION("queries") {
    const Result whole = journaled_load(open.journal);
    const Result recovered = open.recovered();
    CHECK(recovered.samples_ns == whole.samples_ns);
    CHECK((recovered.kind == "latency" && recovered.latency->rate == 5000));
  }
}

TEST_CASE("the journal of a run that is going on is not recovered") {
  OpenJournal open;
  CHECK_THROWS_WITH(recover_file(journals_in(open.temporary.path()).at(0)),
                    MENTIONS("still going on"));
}

TEST_CASE("a damaged journal gives a result or an InputError") {
  const int kind = GENERATE(0, 1, 2, 3);
  OpenJournal open;
  if (kind == 0) journaled_run(open.journal, 50);
  if (kind == 1) journaled_loop(open.journal, 25, {20, 29});
  if (kind == 2) journaled_comparison(open.journal);
  if (kind == 3) journaled_load(open.journal);
  const std::string sound = testing::read_bytes(journals_in(open.temporary.path()).at(0));
  const std::size_t used =
      std::min<std::size_t>(sound.find_last_not_of('\0') - journal::block_bytes, 8000);
  std::mt19937 random{15};
  int refused = 0;
  for (int i = 0; i < 150; ++i) {
    std::string bytes = sound.substr(0, journal::block_bytes + used - random() % 64);
    const std::size_t place =
        i % 10 == 0 ? random() % 48 : journal::block_bytes + random() % (used - 64);
    bytes[place] = static_cast<char>(random());
    try {
      const auto result = recover_file(open.temporary.write("damaged", bytes));
      REQUIRE((!result || !result->complete));
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK((refused > 0 && refused < 150));
}
