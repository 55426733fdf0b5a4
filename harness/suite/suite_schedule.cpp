#include "stepbench/harness/suite/suite_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/compare/round_schedule.hpp"
#include "stepbench/ledger/figures/paired_ratio.hpp"

namespace stepbench {
namespace {

constexpr Ns suite_millisecond_ns = 1'000'000;
constexpr Ns suite_second_ns = 1'000'000'000;

// The logarithm of a case's ratio, and how far its interval reaches from that.
struct Standing {
  double change = 0;
  double reach = 0;
  bool may_stall = false;
};

std::optional<Standing> standing_of(const Rounds& all) {
  const PairedRatio paired = paired_ratio(all, 1);
  const auto& interval = paired.comparison.ratio_ci;
  if (!interval) return std::nullopt;
  return Standing{std::log(paired.comparison.ratio), std::log(interval->high / interval->low) / 2,
                  paired.possible_stalls > 0};
}

// Looking after every pass gives chance many tries to push an interval beyond the limit. So a case
// ends as slower only with a margin; without one, it is measured until the budget is spent.
bool is_decided(const Standing& now, std::size_t processes, std::optional<double> limit) {
  if (processes < 5) return false;
  const double margin = processes < 10 ? 2 : 1.25;
  if (limit) {
    const double edge = std::log1p(*limit);
    return now.change - margin * now.reach > edge ||
           (now.change + now.reach <= edge && !now.may_stall);
  }
  const bool same = std::abs(now.change) + now.reach <= 0.0099;
  return (same && !now.may_stall && processes >= 10) ||
         std::abs(now.change) > 2 * margin * now.reach;
}

bool is_known(const CaseRecord& record) {
  return record.on_both_sides() || record.alone[0] || record.alone[1];
}

}  // namespace

SuiteSchedule::SuiteSchedule(CompareOptions options, Ns (*clock)())
    : options_{std::move(options)}, clock_{clock} {}

void SuiteSchedule::expect(std::size_t cases) { expected_ = std::max<std::size_t>(cases, 1); }

Ns SuiteSchedule::budget_ns() const {
  if (options_.budget) return options_.budget->count();
  return std::min<Ns>(15 * static_cast<Ns>(expected_), 48) * suite_second_ns;
}

CaseRecord& SuiteSchedule::record_of(const SuiteCase& about) {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.about.name == about.name; });
  if (found != entries_.end()) return *found;
  Entry& entry = entries_.emplace_back();
  entry.about = about;
  entry.rounds = {.names = {about.name + std::string{old_side_suffix},
                            about.name + std::string{new_side_suffix}},
                  .statistic = options_.statistic,
                  .fresh_processes = true};
  return entry;
}

bool SuiteSchedule::wants(const CaseRecord& record) const {
  return static_cast<const Entry&>(record).wanted && !record.failed();
}

RoundTask SuiteSchedule::task_for(const CaseRecord& record) {
  RoundTask task = static_cast<const Entry&>(record).task;
  if (record.rounds.rounds.empty()) {
    const Ns share_ns = budget_ns() / static_cast<Ns>(expected_);
    task = first_round_of(options_);
    task.duration_ns = std::clamp<Ns>(share_ns / 10, 20 * suite_millisecond_ns, suite_second_ns);
    task.survey_ns = task.duration_ns / 10 * 9;
    task.longest_survey_ns = std::max(share_ns / 10 * 6, options_.budget ? 0 : suite_second_ns);
    task.spare_ns = options_.budget ? share_ns / 10 : 2 * suite_second_ns;
  } else {
    follow_first_round(record.rounds, task);
    // The traced pass's times are scaled to those of its own round, so that must be a good one.
    task.duration_ns = tracing_ ? std::min(budget_ns() / 20, suite_second_ns / 2) : slice_ns_;
  }
  task.explain = tracing_;
  planned_ns_ += task.duration_ns;
  return static_cast<Entry&>(record_of(record.about)).task = task;
}

void SuiteSchedule::add(CaseRecord& record, Round round) {
  record.rounds.rounds.push_back(std::move(round));
  static_cast<Entry&>(record).wanted = false;
}

// In a hurry, the cases that look as if they were near or beyond the limit come first.
std::vector<SuiteSchedule::Entry*> SuiteSchedule::undecided(bool hurry) {
  const auto pairs = std::ranges::count_if(entries_, &CaseRecord::on_both_sides);
  std::vector<Entry*> open;
  std::vector<Entry*> suspects;
  for (Entry& entry : entries_) {
    entry.wanted = false;
    entry.rounds.other_comparisons = pairs - 1;
    const std::size_t processes = entry.rounds.rounds.size();
    if (!entry.on_both_sides() || entry.failed() || processes >= 100) continue;
    if (processes == 0 && passes_ > 2) continue;  // its sides never meet it at the same time
    const auto now = processes < 2 ? std::nullopt : standing_of(entry.rounds);
    if (now && is_decided(*now, processes, options_.fail_if_slower)) continue;
    entry.looks_slower =
        options_.fail_if_slower && now && now->change > std::log1p(*options_.fail_if_slower);
    open.push_back(&entry);
    if (!now || now->change + now->reach / 4 > std::log1p(options_.fail_if_slower.value_or(0)))
      suspects.push_back(&entry);
  }
  return hurry && options_.fail_if_slower && !suspects.empty() ? suspects : open;
}

bool SuiteSchedule::choose_for_timing() {
  constexpr Ns shortest_ns = 10 * suite_millisecond_ns;
  const Ns used_ns = clock_() - start_ns_;
  const Ns left_ns = budget_ns() - used_ns;
  std::vector<Entry*> open = undecided(passes_ >= 5 && left_ns < used_ns);
  if (open.empty()) return false;
  const bool owed =
      passes_ < 3 || (!options_.budget && passes_ < 10 && used_ns < 600 * suite_second_ns);
  if (!owed && left_ns < overhead_ns_ + std::ssize(open) * shortest_ns) {
    // A small budget must not let a clear slow-down pass as undecided.
    std::erase_if(open, [](const Entry* entry) {
      return !entry->looks_slower || entry->rounds.rounds.size() >= 10;
    });
    if (open.empty() || passes_ >= 30) return false;  // a test may stop offering its benchmark
  }
  const Ns count = std::ssize(open);

  // A ratio varies between processes, so many short rounds are best. Those that are much shorter
  // than their set-up would waste it.
  slice_ns_ = std::clamp(overhead_ns_ / count / 2, 3 * shortest_ns, suite_second_ns);
  if (options_.budget) {
    const Ns fitting_ns = (left_ns / std::max<Ns>(10 - passes_, 1) - overhead_ns_) / count;
    slice_ns_ = std::clamp(fitting_ns, shortest_ns, slice_ns_);
  }
  for (Entry* entry : open) entry->wanted = true;
  return true;
}

bool SuiteSchedule::choose_for_tracing() {
  const std::size_t most = 5 - std::ranges::count(entries_, true, &Entry::traced);
  std::vector<std::pair<double, Entry*>> changed;
  for (Entry& entry : entries_) {
    entry.wanted = false;
    if (entry.failed() || entry.traced || entry.rounds.rounds.size() < 2) continue;
    const std::optional<Standing> now = standing_of(entry.rounds);
    const bool shown = now && std::abs(now->change) > std::max(now->reach, 0.01);
    if (shown || (now && entries_.size() == 1))
      changed.emplace_back(now->change > 0 ? -now->change : 1 / -now->change, &entry);
  }
  std::ranges::sort(changed);  // the largest slow-downs, and then the largest gains
  changed.resize(options_.trace ? std::min(changed.size(), most) : 0);
  for (const auto& [order, entry] : changed) entry->wanted = entry->traced = true;
  return !changed.empty();
}

bool SuiteSchedule::next_pass() {
  const Ns now = clock_();
  const Ns pass_ns = now - std::exchange(pass_start_ns_, now);
  if (passes_ == 0) start_ns_ = now;
  if (passes_ > 0) {
    // The first pass's surveys may have gone on for long, so it says little about the others.
    if (!tracing_) overhead_ns_ = passes_ == 1 ? 0 : std::max<Ns>(pass_ns - planned_ns_, 0);
    tracing_ = !choose_for_timing();  // a traced round counts too, and may reopen its case
    if (tracing_ && !choose_for_tracing()) return false;
  }
  planned_ns_ = 0;
  ++passes_;
  return true;
}

std::vector<std::string> SuiteSchedule::names() const {
  std::vector<std::string> names;
  for (const CaseRecord& record : entries_) {
    if (is_known(record)) names.push_back(record.about.name);
  }
  return names;
}

std::vector<CaseRecord> SuiteSchedule::take_records() {
  std::vector<CaseRecord> records;
  for (CaseRecord& record : entries_) {
    if (is_known(record)) records.push_back(std::move(record));
  }
  entries_.clear();
  return records;
}

}  // namespace stepbench
