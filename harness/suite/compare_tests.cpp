#include "stepbench/harness/suite/compare_tests.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "stepbench/harness/git/git.hpp"
#include "stepbench/harness/suite/suite_passes.hpp"
#include "stepbench/harness/suite/test_host.hpp"
#include "stepbench/result/json/result_json.hpp"

namespace stepbench {
namespace {

using TestNames = std::vector<std::string>;

class TestPasses {
 public:
  explicit TestPasses(const git::Revisions& revisions) : revisions_{revisions} {}

  // After a failure the hosts are out of step, so fresh ones take the remaining tests.
  void run_pass(SuiteSchedule& schedule) {
    schedule_ = &schedule;
    std::set<std::string> done;
    for (bool again = true; again && !interrupted();) {
      again = false;
      const TestNames tests = start_hosts(done);
      for (auto test = tests.begin(); test != tests.end() && !again && !interrupted(); ++test) {
        done.insert(*test);
        again = !run_test(*test);
      }
      hosts_.clear();
    }
  }

 private:
  CaseRecord& record_of(const std::string& test, const SuiteCase& about) {
    CaseRecord& record = schedule_->record_of(about);
    cases_[test].insert(&record);
    return record;
  }

  void fail_test(const std::string& test, std::size_t side, const std::string& failure) {
    if (interrupted()) return;
    if (cases_[test].empty()) record_of(test, {test});
    for (CaseRecord* record : cases_[test]) {
      if (!record->alone[side] || record->alone[side]->complete)
        record->alone[side] = failed_case(failure);
    }
  }

  TestNames tests_of(std::size_t side) {
    while (true) {
      TestNames fields = unpacked(hosts_[side]->receive());
      if (fields.at(0) == "tests") return {fields.begin() + 1, fields.end()};
      fail_test(fields.at(1), side, fields.at(2));
    }
  }

  bool is_wanted(const std::string& test) {
    return schedule_->passes() == 1 ||
           std::ranges::any_of(cases_[test],
                               [&](const CaseRecord* record) { return schedule_->wants(*record); });
  }

  // Returns the tests to run: the new side's in its order, and then those that it has removed.
  TestNames start_hosts(const std::set<std::string>& done) {
    hosts_.resize(2);
    const auto first = static_cast<std::size_t>(schedule_->passes() % 2);
    for (const std::size_t side : {first, 1 - first})
      hosts_[side] = std::make_unique<WorkerProcess>("", TestNames{}, -1, revisions_.place(side));
    TestNames all;
    std::set<std::string> seen;
    for (const std::size_t side : {1, 0}) {
      const TestNames own = tests_of(side);
      has_[side] = {own.begin(), own.end()};
      std::ranges::copy_if(own, std::back_inserter(all),
                           [&](const std::string& test) { return seen.insert(test).second; });
    }
    if (schedule_->passes() == 1) schedule_->expect(all.size());
    std::erase_if(all, [&](const auto& test) { return done.contains(test) || !is_wanted(test); });
    for (const std::size_t side : {0, 1}) {
      TestNames own = all;
      std::erase_if(own, [&](const std::string& test) { return !has_[side].contains(test); });
      hosts_[side]->send({"tests", packed(own)});
    }
    return all;
  }

  // The test's next benchmark on that side, or null once the test has ended.
  CaseRecord* next_case(const std::string& test, std::size_t side) {
    const std::vector<std::string> fields = unpacked(hosts_[side]->receive());
    if (fields.at(0) == "end") {
      if (!fields.at(1).empty()) fail_test(test, side, fields[1]);
      return nullptr;
    }
    return &record_of(test, {fields.at(1)});
  }

  void run_alone(CaseRecord& record, std::size_t side) {
    hosts_[side]->send({"order", "alone"});
    Result run = result_from_json(hosts_[side]->receive());
    if (!record.alone[side]) record.alone[side] = std::move(run);
  }

  // Returns whether the hosts can go on.
  bool run_test(const std::string& test) {
    std::array<CaseRecord*, 2> next{};
    try {
      for (const std::size_t side : {0, 1})
        next[side] = has_[side].contains(test) ? next_case(test, side) : nullptr;
      while (next[0] != nullptr || next[1] != nullptr) {
        if (next[0] == next[1] && schedule_->wants(*next[0])) {
          for (const auto& host : hosts_) host->send({"order", "serve"});
          if (!take_round(*schedule_, *next[0], hosts_)) return false;
          next = {next_case(test, 0), next_case(test, 1)};
          continue;
        }
        // One side has a benchmark here that the other lacks, or that needs no more rounds.
        const bool old_first =
            next[1] == nullptr || (next[0] != nullptr && !schedule_->wants(*next[0]));
        const std::size_t side = old_first ? 0 : 1;
        run_alone(*next[side], side);
        next[side] = next_case(test, side);
      }
      return true;
    } catch (const Error& error) {
      fail_test(test, hosts_[0]->failed() ? 0 : 1, error.what());
      return false;
    }
  }

  const git::Revisions& revisions_;
  SuiteSchedule* schedule_ = nullptr;
  WorkerProcesses hosts_;
  std::array<std::set<std::string>, 2> has_;
  std::map<std::string, std::set<CaseRecord*>> cases_;  // by test
};

}  // namespace

ComparedTests compare_tests(const CompareOptions& options, const git::Revisions& revisions) {
  TestPasses passes{revisions};
  Measurement whole = new_measurement("compare", "pytest");
  whole.git = git::state_for();
  ComparedTests compared;
  compared.result = measure_in_passes(options, std::move(whole), {revisions.sides()},
                                      [&](SuiteSchedule& schedule) {
                                        passes.run_pass(schedule);
                                        compared.names = schedule.names();
                                      });
  return compared;
}

}  // namespace stepbench
