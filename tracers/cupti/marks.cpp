#include "stepbench/tracers/cupti/marks.hpp"

#include <algorithm>
#include <utility>

#include "stepbench/tracers/cupti/driver_api.hpp"

namespace stepbench::cuda {

bool Marks::can_follow_all_streams(const Contexts& contexts) {
  return contexts.api().record_context != nullptr && !contexts.all().empty();
}

// While the steps keep to one stream, the marks go on it. Otherwise they go on a stream of ours
// that follows the others, so that they stay in order and hold no work back.
StreamId Marks::stream_after(const StreamIds& streams) {
  const DriverApi& api = contexts_.api();
  const bool first = last_stream_.context == nullptr;
  if (streams.size() == 1 && (first || streams.front() == last_stream_)) return streams.front();

  StreamIds leaders = streams;
  if (leaders.empty()) {
    for (void* context : contexts_.all()) leaders.push_back({context, nullptr});
  }
  void* home = first ? leaders.front().context : last_stream_.context;
  if (!own_stream_) {
    own_stream_ = new_stream(api, home);
    if (!pending_.empty()) {
      const InContext current{api, home};
      api.check(api.wait_for_event(own_stream_.get(), pending_.back().get(), 0),
                "ordering CUDA streams");
    }
  }
  const StreamId own{home, own_stream_.get()};
  for (const StreamId leader : leaders) order_.add(leader, own);
  return own;
}

void Marks::add(const StreamIds& streams) {
  last_stream_ = stream_after(streams);
  if (spare_.empty())
    spare_.push_back(new_event(contexts_.api(), last_stream_.context, timed_event));
  record(contexts_.api(), spare_.back(), last_stream_);
  pending_.push_back(std::move(spare_.back()));
  spare_.pop_back();
}

bool Marks::reached(const Owned& event) const {
  const int status = contexts_.api().query_event(event.get());
  if (status != driver_not_ready) contexts_.api().check(status, "waiting for the GPU");
  return status == driver_success;
}

bool Marks::all_reached() const { return pending_.empty() || reached(pending_.back()); }

std::optional<double> Marks::take(bool wait) {
  if (pending_.empty() || (!wait && !reached(pending_.front()))) return std::nullopt;
  if (wait) wait_for(contexts_.api(), pending_.front());
  const double since_ns = taken_ ? elapsed_ns(contexts_.api(), taken_, pending_.front()) : 0;
  if (taken_) spare_.push_back(std::move(taken_));
  taken_ = std::move(pending_.front());
  pending_.pop_front();
  return std::max(since_ns, 0.0);
}

}  // namespace stepbench::cuda
