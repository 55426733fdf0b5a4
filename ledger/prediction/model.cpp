#include "stepbench/ledger/prediction/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <utility>
#include "stepbench/ledger/breakdown/fit.hpp"
#include "stepbench/ledger/prediction/build.hpp"
#include "stepbench/ledger/prediction/refused.hpp"
#include "stepbench/ledger/prediction/window.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::prediction {
namespace {

// The events in a window. Lines come from samples, which need more steps.
constexpr std::size_t window_events = 12'000;
constexpr std::size_t sampled_window_events = 100'000;

// Whether untraced steps were timed, which the replay must then agree with.
bool is_timed_apart(const Result& result) {
  return result.breakdown_basis.kind != "traced" || (!result.source && result.kind != "record");
}

void check_usable(const Result& result) {
  if (!has_breakdown(result) || served_ns(result) <= 0)
    throw Refused("no step was both timed and traced");
  if (is_cold_start(result)) throw Refused("a cold start is one call, and later calls differ");
  if (lacks_step_marks(result) && result.source->format != "tf1_timeline")
    throw Refused("the trace marks no steps, so it shows no loop; name their ranges with --step");
  if (result.pace && !result.device_diagnosis)
    throw Refused("the step uses a device whose work was not traced");
}

// The steps that all ranks have, by their numbers.
std::vector<std::vector<Step>> common_steps(std::span<const Recording> ranks) {
  std::vector<std::vector<Step>> steps;
  std::map<std::int64_t, std::size_t> seen;
  for (const Recording& rank : ranks) {
    // An excerpt's steps were chosen already.
    for (const Step& step : steps.emplace_back(rank.trace->steps))
      seen[step.index] += step.resumed ? 0 : 1;
  }
  for (std::vector<Step>& own : steps) {
    std::erase_if(own, [&](const Step& step) { return seen[step.index] < ranks.size(); });
    if (own.empty()) throw Refused("the ranks have no step in common");
  }
  return steps;
}

// Under a profiler the heap lies differently, and the step can lose page faults that it usually
// has.
double missing_faults_ns(const Result& result) {
  const std::optional<ThreadUse>& use = result.thread_use;
  if (!result.traced_pass || !use || !use->page_faults_ns || use->page_faults <= 0) return 0;
  double traced = 0;
  for (const StepLedger& step : result.steps)
    traced += step.os ? static_cast<double>(step.os->minor_faults) : 0;
  return *use->page_faults_ns * std::max(1 - per_step(result, traced) / use->page_faults, 0.0);
}

// Spreads the difference to the measured step as the breakdown does: most where most cost came off.
void spread_difference(const Program& program, const Laps& laps, double wanted_ns,
                       Timings& timings) {
  const auto moved = [&](double strength) {
    Timings copy = timings;
    for (TaskId id = 0; id < copy.size(); ++id) {
      if (program.kind_of(id).is_input()) continue;
      double& work_ns = copy[id].work_ns;
      work_ns = std::max(
          work_ns + strength * breakdown::looseness(work_ns, program.tasks[id].tracer_ns), 0.0);
    }
    return copy;
  };
  constexpr double probe = 0.01;
  const double now_ns = laps.steady(timings).step_ns;
  const double slope_ns = (laps.steady(moved(probe)).step_ns - now_ns) / probe;
  if (slope_ns > 0) timings = moved(std::clamp((wanted_ns - now_ns) / slope_ns, -0.3, 0.3));
}

}  // namespace

std::shared_ptr<const Trace> excerpt_of(const Result& result, const Trace& trace) {
  try {
    const std::vector<Step> steps = steady_steps(trace, result);
    if (trace.events.size() / steps.size() > 300'000) return nullptr;
    return std::make_shared<const Trace>(
        window_of(trace, typical_steps(trace, result, steps, window_events, true)));
  } catch (const Refused&) {
    return nullptr;
  }
}

Model::Model(const Result& shown, std::span<const Recording> ranks, const Circumstances& given,
             std::size_t most_events)
    : shown_{shown} {
  for (const Recording& rank : ranks) check_usable(*rank.result);
  program_.queue_depth = given.queue_depth.value_or(rules::launch_queue_depth);
  std::vector<Trace> windows;
  add_ranks(ranks, most_events, windows);
  laps_.emplace(program_);
  unchanged_.timings = recorded_timings(program_);
  if (is_timed_apart(shown)) {
    take_out_tracers(ranks);
  } else {
    replay_error_ = laps_->error_of_one_lap();
    // Of another tool's profiler, only the overhead that it lists is known.
    if (shown.source && shown.source->format != "stepbench" && take_out_known_costs())
      assumptions_.emplace_back("the work that the profiler lists as its own is left out");
  }
  if (std::abs(replay_error_) > uncertain_beyond && failure_.empty())
    failure_ = fmt::format(
        "the replayed step is {} {} than the recorded one, so the trace hides some of what orders "
        "its work",
        format_percent(std::abs(replay_error_)), replay_error_ > 0 ? "longer" : "shorter");

  const double with_waits_ns = laps_->steady(unchanged_.timings).step_ns;
  for (std::size_t i = 0; i < ranks.size(); ++i)
    unchanged_.pipelines.push_back(pipeline_of(program_, i, *ranks[i].result, windows[i], given,
                                               with_waits_ns, unchanged_.timings));
  const double modelled_ns = period_of(unchanged_).step_ns;
  if (modelled_ns <= 0) throw Refused("the steps have no length");
  if (shown.source && shown.source->outside_timeline_ns)
    outside_ns_ = per_step(shown, static_cast<double>(*shown.source->outside_timeline_ns));
  scale_ = (is_timed_apart(shown) ? served_ns(shown) : with_waits_ns) / modelled_ns;
  baseline_ns_ = scale_ * modelled_ns + outside_ns_;
  note_assumptions();
}

void Model::add_ranks(std::span<const Recording> ranks, std::size_t most_events,
                      std::vector<Trace>& windows) {
  const std::vector<std::vector<Step>> shared =
      ranks.size() > 1 ? common_steps(ranks) : std::vector<std::vector<Step>>{};
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const auto& [result, trace] = ranks[i];
    const std::vector<Step> steps = shared.empty() ? steady_steps(*trace, *result) : shared[i];
    if (trace->events.size() / trace->steps.size() > most_events)
      throw Refused(fmt::format("a step has more than {} events",
                                format_count(static_cast<std::int64_t>(most_events))));
    std::span<const Step> chosen = steps;
    if (shared.empty()) {
      // A device can hide a stall of the host from the replay's check, until a change shows it.
      if (is_timed_apart(*result)) chosen = undisturbed_steps(*result, chosen);
      chosen = typical_steps(*trace, *result, chosen,
                             trace->samples ? sampled_window_events : window_events, false);
    }
    Trace window = window_of(*trace, chosen);
    add_rank(window, *result, program_);
    windows.push_back({.names = std::move(window.names),
                       .counters = std::move(window.counters),
                       .observed = window.observed});
  }
  if (ranks.size() > 1 && !join_ranks(program_))
    throw Refused(
        "the ranks' traces have no collective in common, so they cannot be replayed together");
}

bool Model::take_out_known_costs() {
  bool any = false;
  for (TaskId id = 0; id < unchanged_.timings.size(); ++id) {
    double& work_ns = unchanged_.timings[id].work_ns;
    work_ns -= std::min<double>(program_.tasks[id].tracer_ns, work_ns);
    any |= program_.tasks[id].tracer_ns > 0;
  }
  return any;
}

// The check is made before anything but the input is fitted. The measured steps timed their input
// themselves, and wait longer for it than the slower traced steps do.
void Model::take_out_tracers(std::span<const Recording> ranks) {
  Timings& timings = unchanged_.timings;
  take_out_known_costs();
  for (std::size_t i = 0; i < ranks.size() && !has_device(); ++i) {
    const double traced_ns = fetch_ns(program_, i, timings);
    if (traced_ns > 0)
      scale_fetch(program_, i, row_per_step_ns(*ranks[i].result, Category::input) / traced_ns,
                  timings);
  }
  const double replayed_ns =
      laps_->steady(timings).step_ns + (has_device() ? 0 : missing_faults_ns(shown_));
  const stats::Summary& measured =
      shown_.latency && shown_.latency->service ? *shown_.latency->service : shown_.stats;
  // A few slow steps can raise the mean, and the traced steps may have had none like them.
  const bool fits_mean = std::abs(replayed_ns / measured.mean_ns - 1) <= uncertain_beyond;
  const bool fits_median = std::abs(replayed_ns / measured.median_ns - 1) <= uncertain_beyond;
  const double nearest_ns = fits_mean || !fits_median ? measured.mean_ns : measured.median_ns;
  replay_error_ = replayed_ns / nearest_ns - 1;
  if (std::abs(replay_error_) > uncertain_beyond) {
    const std::string& reason = shown_.breakdown_basis.reason;
    failure_ = fmt::format(
        "without the tracers' cost the replayed step takes {}, and the measured one {}{}",
        format_duration(replayed_ns), format_duration(measured.mean_ns),
        reason.empty() ? "" : ": " + reason);
    failure_ += ". A longer run on a quiet machine may agree";
  }
  if (!has_device() && shown_.breakdown_basis.kind == "corrected")
    spread_difference(program_, *laps_, nearest_ns, timings);
}

Variant Model::lend() const {
  spare_ = unchanged_;
  return std::exchange(spare_, {});
}

bool Model::lacks_ranks() const {
  const std::int64_t world = shown_.source ? shown_.source->world_size.value_or(0) : 0;
  return !program_.ranks.front().collectives.empty() &&
         std::ssize(program_.ranks) < std::max<std::int64_t>(world, 2);
}

void Model::note_assumptions() {
  if (!is_timed_apart(shown_))
    assumptions_.emplace_back(
        "the times include the profiler's own cost, so work on the host looks larger than it is");
  if (std::abs(baseline_ns_ / served_ns(shown_) - 1) > 0.03)
    assumptions_.push_back(
        fmt::format("the loop's steady period is {}, although its marked steps take {} on average",
                    format_duration(baseline_ns_), format_duration(served_ns(shown_))));
  if (program_.guessed_waits)
    assumptions_.emplace_back(
        "the trace does not record every wait, so some are inferred from the times");
  if (lacks_ranks()) assumptions_.emplace_back("the ranks that are not here gain as much as these");
  if (outside_ns_ > 0)
    assumptions_.push_back(fmt::format(
        "the {} of your own timing that the trace does not cover stay, and nothing hides them",
        format_duration(outside_ns_)));
}

bool Model::has_device() const {
  return std::ranges::count(program_.lanes, TrackRole::device, &Lane::role) > 0;
}

Period Model::period_of(const Variant& variant, bool with_path) const {
  Steady steady = laps_->steady(variant.timings, with_path);
  Fed slowest{steady.step_ns};
  for (std::size_t rank = 0; rank < variant.pipelines.size(); ++rank) {
    const Pipeline& pipeline = variant.pipelines[rank];
    if (!pipeline.background || pipeline.work_ns() <= 0) continue;
    const Fed fed = feed_step(
        pipeline.supply(), {steady.step_ns, step_cpu_ns(program_, rank, pipeline, variant.timings)},
        pipeline.cpus);
    if (fed.step_ns > slowest.step_ns) slowest = fed;
  }
  return {scale_ * slowest.step_ns + outside_ns_, slowest.limit, std::move(steady.path)};
}

}  // namespace stepbench::prediction
