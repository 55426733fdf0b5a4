#include "stepbench/ledger/share_samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "stepbench/trace/samples.hpp"

namespace stepbench {
namespace {

constexpr std::size_t most_listed = 40;

Ns part_of(Ns whole, double share) { return static_cast<Ns>(static_cast<double>(whole) * share); }

const Segment* segment_at(const Segments& segments, Ns time) {
  const auto found = std::ranges::upper_bound(segments, time, {}, &Segment::end_ns);
  return found != segments.end() && found->start_ns <= time ? &*found : nullptr;
}

// The 95% score interval of a share (Wilson, 1927).
std::pair<double, double> share_interval(double hits, double count) {
  constexpr double z = 1.96;
  const double centre = hits + z * z / 2;
  const double half = z * std::sqrt(hits * (count - hits) / count + z * z / 4);
  return {std::max(0.0, (centre - half) / (count + z * z)),
          std::min(1.0, (centre + half) / (count + z * z))};
}

void share_code(const Samples& samples, const Segments& outside, Result& result) {
  std::vector<double> hits(samples.sites.size());
  PerRow<double> row_hits;
  double count = 0;
  for (const Samples::Code& sample : samples.code) {
    const Segment* segment = segment_at(outside, sample.time_ns);
    if (segment == nullptr || segment->row != Category::unattributed) continue;
    ++hits[sample.site];
    ++row_hits[samples.sites[sample.site].row];
    ++count;
  }
  Sampling& sampling = *result.sampling;
  sampling.samples = static_cast<std::int64_t>(count);
  if (count == 0) return;

  // Each sample explains one period. Move no more than that, plus three standard deviations of
  // their count, so that a few samples cannot explain a gap of any size.
  Ledger& ledger = result.ledger_ns;
  const Ns gap = *ledger[Category::unattributed];
  const Ns shared = std::min(gap, part_of(samples.period_ns, count + 3 * std::sqrt(count)));
  double hits_so_far = 0;
  Ns moved_so_far = 0;
  for (const Category row :
       {Category::transfer, Category::python, Category::framework, Category::other_code}) {
    const bool needs_python = row == Category::python || row == Category::framework;
    if (needs_python && !samples.interpreter && row_hits[row] == 0) continue;
    const Ns exact = ledger[row].value_or(0);
    hits_so_far += row_hits[row];
    const Ns moved =
        part_of(shared, hits_so_far / count) - moved_so_far;  // loses nothing to rounding
    moved_so_far += moved;
    const auto [low, high] = share_interval(row_hits[row], count);
    ledger[row] = exact + moved;
    *ledger[Category::unattributed] -= moved;
    result.estimates.push_back({row, exact + std::min(moved, part_of(shared, low)),
                                exact + std::max(moved, part_of(gap, high)), "samples"});
  }

  for (std::size_t i = 0; i < hits.size(); ++i) {
    if (hits[i] == 0) continue;
    const CodeSite& site = samples.sites[i];
    sampling.libraries.push_back(
        {site.library, site.called_from, site.row, part_of(shared, hits[i] / count)});
  }
  std::ranges::stable_sort(sampling.libraries, std::greater{}, &LibraryTime::self_ns);
  sampling.libraries.resize(std::min(sampling.libraries.size(), most_listed));
}

std::vector<FunctionTime> function_times(const Samples& samples, const StackTable& table,
                                         const Segments& outside, std::span<const float> kept) {
  // Blocked time and running time are divided separately. The sampler's thread gets a CPU more
  // easily while the steps' thread is blocked, so it reads more stacks then.
  const auto kind_of = [](const Segment& segment) {
    return segment.row == Category::wait ? 1U : 0U;
  };
  std::array<Ns, 2> time{};
  std::array<Ns, 2> count{};
  for (const Segment& segment : outside) {
    // On a shared CPU, the sampler preempts the thread to read its stack. Such a stack stands for
    // running time, so preempted time is left out.
    if (segment.row != Category::preempted) time[kind_of(segment)] += segment.length_ns();
  }
  for (const Samples::Stack& stack : samples.stacks) {
    if (const Segment* segment = segment_at(outside, stack.time_ns)) ++count[kind_of(*segment)];
  }

  std::vector<FunctionTime> times;
  times.reserve(table.frame_count());
  for (FrameId id = 0; id < table.frame_count(); ++id) {
    const Frame frame = table.frame(id);
    times.push_back({std::string{frame.name}, std::string{frame.file}, frame.line});
  }
  std::vector<const Samples::Stack*> counted_in(times.size());  // recursion counts once
  for (const Samples::Stack& stack : samples.stacks) {
    const Segment* segment = segment_at(outside, stack.time_ns);
    if (segment == nullptr || stack.stack == empty_stack) continue;
    const std::vector<FrameId> frames = table.frames_of(stack.stack);
    const Ns weight = time[kind_of(*segment)] / count[kind_of(*segment)];
    times[frames.front()].self_ns += weight;
    if (!kept.empty())
      times[frames.front()].step_ns +=
          static_cast<double>(weight) * kept[&stack - samples.stacks.data()];
    if (segment->row == Category::wait) times[frames.front()].wait_ns += weight;
    for (const FrameId function : frames) {
      if (std::exchange(counted_in[function], &stack) != &stack) times[function].total_ns += weight;
    }
  }

  // Beyond the top of the list, keep the callers that a tenth of the time passes through.
  std::erase_if(times, [](const FunctionTime& function) { return function.total_ns == 0; });
  std::ranges::stable_sort(times, std::greater{}, &FunctionTime::self_ns);
  const auto rest =
      times.begin() + static_cast<std::ptrdiff_t>(std::min(times.size(), most_listed));
  times.erase(std::remove_if(rest, times.end(),
                             [&](const FunctionTime& function) {
                               return function.total_ns < (time[0] + time[1]) / 10;
                             }),
              times.end());
  return times;
}

}  // namespace

void share_samples(const Trace& trace, const Partition& partition, std::span<const Step> steps,
                   std::span<const float> stacks_kept, Result& result) {
  if (!trace.samples) return;
  const Samples& samples = *trace.samples;
  Segments outside;
  for (const Step& step : steps) {
    if (trace.tracks[step.track].id != samples.thread_id) continue;
    for (const Segment& part : partition.of(step)) {
      if (part.row == Category::unattributed || part.row == Category::python ||
          part.row == Category::framework || part.row == Category::other_code ||
          part.row == Category::wait || part.row == Category::preempted) {
        append(outside, part);
      }
    }
  }
  result.sampling = {.period_ns = samples.period_ns,
                     .refused = samples.refused,
                     .functions = function_times(samples, trace.stacks, outside, stacks_kept)};
  share_code(samples, outside, result);
}

}  // namespace stepbench
