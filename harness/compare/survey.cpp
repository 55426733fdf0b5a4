#include "stepbench/harness/compare/survey.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <numeric>
#include <span>

#include "stepbench/harness/run/period_watch.hpp"
#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/ledger/figures/periods.hpp"
#include "stepbench/stats/steady_state.hpp"

namespace stepbench {
namespace {

// Several of the common short periods, and more than a warm-up of a hundred calls.
constexpr std::int64_t fewest_calls = 130;

// A level of the arm's time is taken from at least four samples, so that a periodic cost cannot
// move it.
std::int64_t turns_per_level(const Plan& plan) { return (3 + plan.block) / plan.block; }

std::vector<double> levels_of(stats::Series samples, const Plan& plan) {
  const auto length = static_cast<std::size_t>(turns_per_level(plan) * plan.block);
  std::vector<double> levels;
  for (; samples.size() >= length; samples = samples.subspan(length))
    levels.push_back(std::ranges::min(samples.first(length)));
  return levels;
}

// The levels at the start in which an arm was twice as slow as later. A busy machine slows the
// first turns too, but by less than that.
std::size_t far_slower_levels(const std::vector<double>& levels) {
  const std::size_t cut = stats::find_steady_state(levels).from;
  const stats::Series all = levels;
  return cut > 0 && stats::median(all.first(cut)) > 2 * stats::median(all.subspan(cut)) ? cut : 0;
}

}  // namespace

void Survey::make_plan(Ns start, bool single_calls) {
  const Arms& arms = turns_.arms();
  const Ns first_calls_end = arms.now();
  warm_up(single_calls);

  // However long the first calls took, there is time left to look.
  const Ns until = std::max(start + task_.survey_ns, arms.now() + task_.survey_ns / 2);
  const auto fits = [&](Ns end) {
    return !arms.stopped() && arms.now() + turns_.mean_ns() / 2 < end;
  };
  while (fits(until)) turns_.take();
  const Ns give_up = first_calls_end + task_.longest_survey_ns;
  for (std::int64_t missing = 1; missing > 0 && fits(give_up);) {
    missing = turns_missing();
    for (std::int64_t i = 0; i < missing && fits(give_up); ++i) turns_.take();
  }
  cut_warmup();
  cover_periods();
}

void Survey::warm_up(bool single_calls) {
  const Arms& arms = turns_.arms();
  const Ns until = arms.now() + task_.duration_ns / 10;
  const std::int64_t wanted = std::max<std::int64_t>(task_.warmup.value_or(0) - 1, 1);
  std::vector<double> step_ns(arms.size());
  before_turns_.resize(arms.size());
  double idle_ns = std::numeric_limits<double>::infinity();  // between the arms, in one turn
  for (std::int64_t done = 0, samples = 1;; samples = std::min<std::int64_t>(2 * samples, 1024)) {
    if (task_.warmup) samples = std::min(samples, wanted - done);
    auto idle = static_cast<double>(-arms.now());
    for (std::size_t arm = 0; arm < arms.size(); ++arm) {
      const std::vector<double> times = turns_.warm_timed(arm, samples);
      step_ns[arm] = stats::quantile(times, samples < 4 ? 0 : 0.5);  // an early call may compile
      idle -= std::reduce(times.begin(), times.end());
      before_turns_[arm].assign(times.begin() + 1, times.end());
    }
    idle_ns = std::min(idle_ns, idle + static_cast<double>(arms.now()));
    done += samples;
    const double slowest = std::ranges::max(step_ns);
    const bool enough = done > (slowest < 20e6 ? 3 : 1);
    const auto next_ns =
        static_cast<Ns>(2 * static_cast<double>(samples * std::ssize(step_ns)) * slowest);
    if (arms.stopped() || (task_.warmup ? done == wanted : enough && arms.now() + next_ns >= until))
      break;
  }
  plan_turns(step_ns, idle_ns, single_calls);
}

// Short turns pair best, because the machine's load has no time to change between them. But a turn
// must last until the caches are warm again, and a bursty workload's queue has its usual length. It
// should also outlast the wait between two turns.
void Survey::plan_turns(const std::vector<double>& step_ns, double idle_ns, bool single_calls) {
  Plan& plan = turns_.plan;
  double slowest = 1;
  for (std::size_t arm = 0; arm < step_ns.size(); ++arm) {
    const double step = std::max(step_ns[arm], 1.0);
    const std::int64_t calls = single_calls ? 1 : calls_for_clock(step);
    double lead_in = plan.bursty ? std::min(30e6 / step, 4.0) : step < 20e6 ? 1 : 0;
    if (plan.runs_ahead) lead_in = std::max(lead_in, 1.0);  // it finds the device's queue empty
    plan.arms[arm] = {calls, static_cast<std::int64_t>(lead_in),
                      task_.warmup.value_or(turns_.records[arm].calls)};
    if (calls > 1) before_turns_[arm].clear();
    slowest = std::max(slowest, std::min(step * static_cast<double>(calls), std::max(step, 50e3)));
  }
  const double arms = static_cast<double>(step_ns.size());
  const double least_ns =
      std::max(200e3, std::min(idle_ns, static_cast<double>(task_.duration_ns) / 10) / arms);
  plan.block = static_cast<std::int64_t>(
      plan.bursty ? std::clamp(60e6 / slowest, 1.0, 16.0)
                  : std::clamp(least_ns / slowest, std::clamp(20e6 / slowest, 1.0, 4.0), 1e4));
  // A queue hides the host's stalls only once it has had some steps to grow.
  if (plan.runs_ahead)
    plan.block =
        std::max<std::int64_t>(plan.block, std::llround(std::clamp(100e6 / slowest, 3.0, 28.0)));
}

// Of each arm against the first.
std::vector<stats::Settling> Survey::settling() const {
  std::vector<stats::Settling> all;
  const std::vector<double> first = stats::logarithms(levels_of(turns_.samples_ns[0], turns_.plan));
  for (const std::vector<double>& samples : turns_.samples_ns) {
    std::vector<double> ratios = stats::logarithms(levels_of(samples, turns_.plan));
    std::ranges::transform(ratios, first, ratios.begin(), std::minus{});
    all.push_back(stats::judge_settling(ratios));
  }
  return all;
}

std::int64_t Survey::unsettled_turns() const {
  if (task_.warmup) return 0;
  std::size_t levels = std::ranges::max(settling(), {}, &stats::Settling::cut).cut;
  for (const std::vector<double>& samples : turns_.samples_ns)
    levels = std::max(levels, far_slower_levels(levels_of(samples, turns_.plan)));
  return static_cast<std::int64_t>(levels) * turns_per_level(turns_.plan);
}

// The lead-ins are in it, so that no cost can hide there. The first of each finds cold caches, and
// is scaled to the level of the others.
std::vector<double> Survey::consecutive_samples(std::size_t arm, std::int64_t from_turn) const {
  const std::int64_t block = turns_.plan.block;
  const auto lead_ins = std::span{turns_.records[arm].lead_ins_ns}.subspan(from_turn);
  stats::Series samples = stats::Series{turns_.samples_ns[arm]}.subspan(from_turn * block);
  std::vector<double> cold;
  for (const auto& lead_in : lead_ins) {
    if (!lead_in.empty()) cold.push_back(lead_in.front());
  }
  const double penalty =
      cold.size() < 4 ? 0
                      : std::max(stats::quantile(cold, 0.25) - stats::quantile(samples, 0.25), 0.0);

  std::vector<double> series = from_turn == 0 ? before_turns_[arm] : std::vector<double>{};
  for (const auto& lead_in : lead_ins) {
    for (const double& time : lead_in)
      series.push_back(&time == lead_in.data() ? std::max(time - penalty, 0.0) : time);
    series.insert(series.end(), samples.begin(), samples.begin() + block);
    samples = samples.subspan(block);
  }
  return series;
}

std::optional<stats::OpenStall> Survey::open_stall(std::size_t arm,
                                                   const std::vector<double>& series) const {
  const std::int64_t all = turns_.records[arm].calls / turns_.plan.arms[arm].calls_per_sample;
  return stats::find_open_stall(series, all - std::ssize(series));
}

// Whether an arm has slow calls that are far beyond any of another's, that come at no fixed period,
// and that are still too few to measure. With fresh processes, later rounds add more.
bool Survey::has_few_own_stalls(std::int64_t from_turn) const {
  constexpr std::int64_t enough = 50;
  std::vector<std::vector<double>> all;
  double noise_ns = std::numeric_limits<double>::infinity();
  for (std::size_t arm = 0; arm < turns_.records.size(); ++arm) {
    const std::vector<double>& series = all.emplace_back(consecutive_samples(arm, from_turn));
    noise_ns = std::min(noise_ns, std::ranges::max(series) - stats::median(series));
  }
  return std::ranges::any_of(all, [&](const std::vector<double>& series) {
    const double usual_ns = stats::median(series);
    std::vector<double> stalls;
    std::ranges::copy_if(series, std::back_inserter(stalls),
                         [&](double time) { return time > 1.5 * usual_ns + 2 * noise_ns; });
    return stalls.size() >= 2 && std::ssize(stalls) < enough &&
           std::reduce(stalls.begin(), stalls.end()) >
               0.05 * std::reduce(series.begin(), series.end()) &&
           stats::find_recurrences(series).empty();
  });
}

std::int64_t Survey::turns_missing() const {
  if (turns_.count() == 0) return 1;
  const std::int64_t cut = unsettled_turns();
  std::int64_t missing = 0;
  for (std::size_t arm = 0; arm < turns_.records.size(); ++arm) {
    const ArmPlan& plan = turns_.plan.arms[arm];
    const auto turns_for = [&](std::int64_t calls) {
      return calls <= 0 ? 0
                        : calls / (plan.calls_per_sample * (plan.lead_in + turns_.plan.block)) + 1;
    };
    const std::int64_t calls = turns_.records[arm].calls;
    const std::int64_t for_long_look = turns_for(calls_to_look_at - calls);
    const bool long_look =
        (turns_.count() + for_long_look) * turns_.mean_ns() <= task_.longest_survey_ns / 3;
    missing = std::max(missing, long_look ? for_long_look : turns_for(fewest_calls - calls));

    const std::vector<double> series = consecutive_samples(arm, cut);
    if (const auto stall = open_stall(arm, series)) {
      const auto samples = static_cast<std::int64_t>(stall->length_needed - series.size());
      missing = std::max(missing, turns_for(samples * plan.calls_per_sample));
    }
  }
  if (task_.one_process && has_few_own_stalls(cut)) missing = std::max(missing, turns_.count() / 2);
  const auto drifts = [](const stats::Settling& arm) { return arm.drift != 0; };
  if (!task_.warmup && std::ranges::any_of(settling(), drifts))
    missing = std::max(missing, turns_.count() / 2);
  return missing;
}

void Survey::cut_warmup() {
  const std::vector<stats::Settling> arms = settling();
  const std::int64_t cut = unsettled_turns();
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    ArmRecord& record = turns_.records[arm];
    // What remains of a drift after one cut may be too little to see again.
    if (arms[arm].drift != 0) record.drift = arms[arm].drift;
    if (cut == 0) continue;
    const std::int64_t calls = record.calls - turns_.calls_after(arm, cut);
    turns_.plan.arms[arm].warmup = calls + (record.drift == 0 ? calls / 4 : 0);
    before_turns_[arm].clear();
  }
  if (cut > 0) turns_.drop(cut);
}

// A turn of whole periods pays each cost equally often, wherever it begins.
void Survey::cover_periods() {
  Plan& plan = turns_.plan;
  std::vector<stats::Recurrence> all;
  for (std::size_t arm = 0; arm < plan.arms.size(); ++arm) {
    const auto found = stats::find_recurrences(consecutive_samples(arm, 0));
    plan.arms[arm].costs = as_costs(found);
    all.insert(all.end(), found.begin(), found.end());
  }
  std::ranges::stable_sort(all, std::greater{}, [](const stats::Recurrence& cost) {
    return std::abs(cost.extra) / static_cast<double>(cost.period);
  });
  const auto period = static_cast<std::int64_t>(stats::common_period(all));
  if (plan.block % period == 0) return;
  note_open_stalls();
  turns_.drop(turns_.count());
  plan.block = stats::round_up_to_periods(plan.block, period);
  started_afresh_ = true;
}

void Survey::note_open_stalls() {
  for (std::size_t arm = 0; arm < turns_.records.size(); ++arm) {
    const auto stall = open_stall(arm, consecutive_samples(arm, 0));
    turns_.records[arm].open_stall_ns = stall ? stall->extra : 0;
  }
}

void Survey::close() {
  if (started_afresh_) return;
  cut_warmup();
  note_open_stalls();
}

}  // namespace stepbench
