#include "stepbench/trace/trace_index.hpp"

#include <numeric>
#include <tuple>

#include "stepbench/support/sort_runs.hpp"

namespace stepbench {
namespace {

bool is_call(const Event& event) { return event.kind == EventKind::span && event.correlation != 0; }

// How well a range names the origin of a call inside it: an op best, a Python frame worst.
int merit_as_op(const Event& event) {
  if (event.category <= Category::collective) return 3;
  return event.category == Category::group ? 2 : 1;
}

void add_calls(const Trace& trace, std::span<const EventIndex> order,
               std::vector<TraceIndex::Call>& calls) {
  struct Open {
    Ns end_ns;
    EventIndex op;  // the best of this range and those around it
  };
  std::vector<Open> open;
  for (const EventIndex index : order) {
    const Event& event = trace.events[index];
    if (event.kind != EventKind::span) continue;
    while (!open.empty() && open.back().end_ns < event.end_ns) open.pop_back();
    EventIndex op = open.empty() ? TraceIndex::no_event : open.back().op;
    if (is_call(event)) {
      calls.push_back({event.correlation, index, op});
    } else if (op == TraceIndex::no_event || merit_as_op(event) >= merit_as_op(trace.events[op])) {
      op = index;
    }
    open.push_back({event.end_ns, op});
  }
}

}  // namespace

TraceIndex::TraceIndex(const Trace& trace) : trace_{trace}, by_track_(trace.tracks.size()) {
  for (EventIndex i = 0; i < trace.events.size(); ++i) {
    by_track_[trace.events[i].track].push_back(i);
  }
  const auto key = [&](EventIndex i) {
    return std::tuple{trace.events[i].start_ns, -trace.events[i].end_ns, i};
  };
  for (std::vector<EventIndex>& order : by_track_) {
    if (!std::ranges::is_sorted(order, {}, key)) std::ranges::sort(order, {}, key);
  }
}

void TraceIndex::find_calls() const {
  calls_.reserve(std::ranges::count_if(trace_.events, is_call));
  if (calls_.capacity() == 0) return;
  for (TrackId id = 0; id < by_track_.size(); ++id) {
    if (trace_.tracks[id].role != TrackRole::device) add_calls(trace_, by_track_[id], calls_);
  }
  sort_runs(calls_, &Call::correlation);
  const std::uint32_t lowest = calls_.empty() ? 0 : calls_.front().correlation;
  const std::uint32_t spread = calls_.empty() ? 0 : calls_.back().correlation - lowest;
  while (bucket_bits_ < 31 && spread >> bucket_bits_ > calls_.size() / 4) ++bucket_bits_;
  first_in_bucket_.resize((spread >> bucket_bits_) + 2);
  for (const Call& call : calls_)
    ++first_in_bucket_[((call.correlation - lowest) >> bucket_bits_) + 1];
  std::partial_sum(first_in_bucket_.begin(), first_in_bucket_.end(), first_in_bucket_.begin());
}

std::span<const TraceIndex::Call> TraceIndex::calls() const {
  if (!has_calls_.load(std::memory_order_acquire)) {
    std::call_once(calls_found_, [this] { find_calls(); });
    has_calls_.store(true, std::memory_order_release);
  }
  return calls_;
}

const TraceIndex::Call* TraceIndex::call_with(std::uint32_t correlation) const {
  if (correlation == 0) return nullptr;
  std::span<const Call> all = calls();
  if (all.empty() || correlation < all.front().correlation || correlation > all.back().correlation)
    return nullptr;
  const std::size_t bucket = (correlation - all.front().correlation) >> bucket_bits_;
  all = all.first(first_in_bucket_[bucket + 1]).subspan(first_in_bucket_[bucket]);
  const auto call = std::ranges::lower_bound(all, correlation, {}, &Call::correlation);
  return call != all.end() && call->correlation == correlation ? &*call : nullptr;
}

const Step* step_at(std::span<const Step> steps, Ns time) {
  const auto next = std::ranges::upper_bound(steps, time, {}, &Step::start_ns);
  return next != steps.begin() && time < std::prev(next)->end_ns ? &*std::prev(next) : nullptr;
}

}  // namespace stepbench
