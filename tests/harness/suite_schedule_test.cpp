#include "stepbench/harness/suite/suite_schedule.hpp"

#include <map>
#include <random>

#include "stepbench/harness/finish.hpp"
#include "stepbench/result/checks.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/fake_clock.hpp"

using namespace stepbench;

namespace {

// A synthetic case: the true ratio, and how much that varies from process to process.
struct Planted {
  double ratio = 1;
  double scatter = 0.002;
};

Round planted_round(const Planted& planted, std::mt19937& random) {
  std::normal_distribution<double> noise;
  Round round{.records = {{.calls = 200}, {.calls = 200}}, .plan = {.block = 4, .arms = {{}, {}}}};
  for (const double level : {1.0, planted.ratio * (1 + planted.scatter * noise(random))}) {
    Measurement side = new_measurement("run", "");
    side.order = SampleOrder::in_turns;
    for (int i = 0; i < 40; ++i) side.samples_ns.push_back(1e5 * level * (1 + noise(random) / 500));
    round.arms.push_back(finish(std::move(side)));
  }
  for (ArmRecord& record : round.records) record.lead_ins_ns.resize(10);
  return round;
}

Result planted_suite(const std::map<std::string, Planted>& cases, std::mt19937& random,
                     int budget_s = 40) {
  SuiteSchedule schedule{{.budget = std::chrono::seconds{budget_s}, .fail_if_slower = 0.02},
                         [] { return testing::fake_now_ns; }};
  schedule.expect(cases.size());
  while (schedule.next_pass()) {
    testing::fake_now_ns += 500'000'000;  // to start the processes
    for (const auto& [name, planted] : cases) {
      CaseRecord& record = schedule.record_of({name});
      if (!schedule.wants(record)) continue;
      testing::fake_now_ns += schedule.task_for(record).duration_ns;
      schedule.add(record, planted_round(planted, random));
    }
  }
  Measurement whole = new_measurement("compare", "suite");
  whole.limit = 0.02;
  whole.parts = SuiteParts{{{"old"}, {"new"}}, schedule.take_records()};
  return finish(std::move(whole));
}

}  // namespace

TEST_CASE("a suite's budget goes to the cases that are still undecided") {
  using enum BenchmarkCheck::Status;
  std::mt19937 random{1};
  const Ns start_ns = testing::fake_now_ns;
  const Result result = planted_suite({{"1 quiet", {}},
                                       {"2 twice", {2}},
                                       {"3 noisy", {1.05, 0.03}},
                                       {"4 on the edge", {1.02, 0.01}}},
                                      random);
  const std::vector<BenchmarkCheck> checks = checks_of(result);
  CHECK(checks[0].status == passed);
  CHECK(checks[1].status == slower);
  CHECK(checks[2].status == slower);
  CHECK(checks[3].status == undecided);
  CHECK(result.comparisons[0].processes == 5);
  CHECK(result.comparisons[1].processes == 6);  // one more, to trace it
  CHECK(result.comparisons[2].processes > 10);
  CHECK(result.comparisons[3].processes > 40);
  CHECK(result.comparisons[0].confidence == 1 - 0.01 / 4);
  CHECK(testing::fake_now_ns - start_ns < 43'000'000'000);
}

TEST_CASE("looking after every pass does not fail a case that is right at the limit") {
  std::mt19937 random{2};
  int failures = 0;
  for (int trial = 0; trial < 100; ++trial)
    failures += planted_suite({{"edge", {1.02, 0.02}}}, random).gate->passed ? 0 : 1;
  CHECK(failures <= 3);
}

TEST_CASE("a clear slow-down fails the gate however small the budget is") {
  std::mt19937 random{3};
  const Result result =
      planted_suite({{"slow", {1.5, 0.1}}, {"unchanged", {0.98, 0.01}}}, random, 1);
  CHECK_FALSE(result.gate->passed);
  CHECK(result.comparisons[1].processes == 3);
}
