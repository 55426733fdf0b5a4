#include "stepbench/ledger/ops/op_timeline.hpp"

#include <algorithm>

#include "stepbench/result/collected.hpp"
#include "stepbench/trace/nesting.hpp"

namespace stepbench::collect {
namespace {

using Stretch = OpTimeline::Stretch;
using Stretches = OpTimeline::Stretches;

// Visits the parts of `stretches` within the interval, and passes the gaps between them to `gap`.
template <class Visit, class Gap>
void walk_stretches(const Stretches& stretches, Ns start_ns, Ns end_ns, Visit visit, Gap gap) {
  for (auto at = std::ranges::upper_bound(stretches, start_ns, {}, &Stretch::end_ns);
       at != stretches.end() && at->start_ns < end_ns; ++at) {
    if (start_ns < at->start_ns) gap(start_ns, at->start_ns);
    visit(Stretch{std::max(start_ns, at->start_ns), std::min(end_ns, at->end_ns), at->op});
    start_ns = at->end_ns;
  }
  if (start_ns < end_ns) gap(start_ns, end_ns);
}

// Returns `base`, with `top` replacing it wherever both cover an instant. `top` must lie within
// `base`.
Stretches laid_over(const Stretches& top, const Stretches& base) {
  Stretches both;
  for (const Stretch& below : base) {
    walk_stretches(
        top, below.start_ns, below.end_ns, [&](const Stretch& part) { both.push_back(part); },
        [&](Ns start, Ns end) { both.push_back({start, end, below.op}); });
  }
  return both;
}

}  // namespace

OpTimeline::OpTimeline(const TraceIndex& index, std::span<const Step> steps)
    : trace_{index.trace()}, names_{outside_ops} {
  const Trace& trace = index.trace();
  for (const Step& step : steps) append(stepping_, {step.start_ns, step.end_ns});
  for (const Segment& part : stepping_) of_step_.push_back({part.start_ns, part.end_ns, 0});

  // Later layers win, so a thread in a real op decides over one that only waits or dispatches.
  std::array<std::vector<Stretches>, 3> layers;
  std::unordered_map<NameId, OpId> ids;
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    const TrackRole role = trace.tracks[id].role;
    if (role == TrackRole::device) continue;
    Stretches own;
    Stretches working;
    const auto is_op = [](const Event& event) {
      return event.kind == EventKind::span && event.category != Category::group;
    };
    for_each_innermost(
        trace, index.events_on(id), is_op, [&](Ns start, Ns end, const Event& event) {
          for (const Segment& part : clip(stepping_, start, end)) {
            const auto [entry, added] = ids.try_emplace(event.name, names_.size());
            if (added) {
              names_.push_back(trace.names[event.name]);
              categories_.push_back(event.category);
            }
            own.push_back({part.start_ns, part.end_ns, entry->second});
            if (event.category != Category::wait && event.category != Category::framework) {
              working.push_back(own.back());
            }
          }
        });
    if (role == TrackRole::step) layers[0].push_back(own);
    if (role != TrackRole::background) {
      layers[role == TrackRole::step ? 2 : 1].push_back(std::move(working));
    }
    threads_.try_emplace(trace.tracks[id].id, std::move(own), role);
  }
  for (const auto& layer : layers) {
    for (const Stretches& top : layer) {
      if (!top.empty()) of_step_ = laid_over(top, of_step_);
    }
  }

  Stretches all = of_step_;
  for (const auto& [id, thread] : threads_)
    all.insert(all.end(), thread.own.begin(), thread.own.end());
  std::ranges::sort(all, {}, &Stretch::start_ns);
  calls_.resize(names_.size());
  for (const Stretch& part : all) append(calls_[part.op], {part.start_ns, part.end_ns});

  all.clear();
  for (const Event& event : trace.events) {
    const auto known = ids.find(event.name);
    if (known == ids.end() || trace.tracks[event.track].role == TrackRole::device) continue;
    for (const Segment& part : clip(stepping_, event.start_ns, event.end_ns))
      all.push_back({part.start_ns, part.end_ns, known->second});
  }
  std::ranges::sort(all, {}, &Stretch::start_ns);
  whole_calls_.resize(names_.size());
  for (const Stretch& part : all) append(whole_calls_[part.op], {part.start_ns, part.end_ns});
}

std::size_t OpTimeline::call_at(OpId op, Ns time) const {
  return std::ranges::upper_bound(calls_[op], time, {}, &Segment::end_ns) - calls_[op].begin();
}

bool OpTimeline::runs_steps(std::int64_t thread) const {
  const auto found = threads_.find(thread);
  return found != threads_.end() && found->second.role == TrackRole::step;
}

std::optional<OpId> OpTimeline::op_at(std::int64_t thread, Ns time) const {
  std::optional<OpId> op;
  for_each(thread, time, time + 1, [&](const Stretch& stretch, bool) { op = stretch.op; });
  return op;
}

void OpTimeline::for_each(std::int64_t thread, Ns start_ns, Ns end_ns,
                          const std::function<void(const Stretch&, bool)>& visit) const {
  static const Thread unmarked;
  const auto found = threads_.find(thread);
  const Thread& known = found == threads_.end() ? unmarked : found->second;
  walk_stretches(
      known.own, start_ns, end_ns, [&](const Stretch& part) { visit(part, true); },
      [&](Ns start, Ns end) {
        if (known.role == TrackRole::background) return;
        walk_stretches(
            of_step_, start, end, [&](const Stretch& part) { visit(part, false); }, [](Ns, Ns) {});
      });
}

}  // namespace stepbench::collect
