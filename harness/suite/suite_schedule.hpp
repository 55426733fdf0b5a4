#pragma once

#include <deque>
#include <optional>
#include <string>

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Divides a suite's time between its cases. The suite is measured in passes. A pass gives each
/// case that is still undecided one round, in fresh processes. A last pass traces the cases that
/// changed, to say where.
class SuiteSchedule {
 public:
  explicit SuiteSchedule(CompareOptions options, Ns (*clock)() = real_clock);

  /// Shares the first pass's time between this many cases.
  void expect(std::size_t cases);

  /// Begins a pass, and returns false if there is to be none.
  bool next_pass();
  std::int64_t passes() const { return passes_; }

  /// Adds the case if it is new. The reference stays valid.
  CaseRecord& record_of(const SuiteCase& about);

  /// Whether the case is to get a round in this pass, and has not had it.
  bool wants(const CaseRecord& record) const;
  RoundTask task_for(const CaseRecord& record);
  /// `round` must be complete.
  void add(CaseRecord& record, Round round);

  /// Of the cases of which anything is known, in the same order.
  std::vector<std::string> names() const;
  std::vector<CaseRecord> take_records();

 private:
  struct Entry : CaseRecord {
    RoundTask task{};
    bool wanted = true;
    bool traced = false;
    bool looks_slower = false;  // than the limit, whatever its interval
  };

  std::vector<Entry*> undecided(bool hurry);
  bool choose_for_timing();
  bool choose_for_tracing();
  Ns budget_ns() const;

  CompareOptions options_;
  Ns (*clock_)();
  std::deque<Entry> entries_;
  std::size_t expected_ = 1;
  std::int64_t passes_ = 0;
  bool tracing_ = false;
  Ns start_ns_ = 0;
  Ns pass_start_ns_ = 0;
  Ns planned_ns_ = 0;   // the durations of this pass's rounds
  Ns overhead_ns_ = 0;  // what the last pass took beyond those
  Ns slice_ns_ = 0;     // of each round in this pass
};

}  // namespace stepbench
