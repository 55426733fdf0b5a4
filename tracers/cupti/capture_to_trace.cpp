#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "stepbench/trace/conventions.hpp"
#include "stepbench/tracers/cupti/decoder.hpp"
#include "stepbench/tracers/formats/finishing.hpp"

// Buffers are per thread and arrive in any order, so records are joined only when all are in.
namespace stepbench::cuda {
namespace {

void sort_by_time(std::vector<Activity>& activities) {
  std::ranges::sort(activities, {}, [](const Activity& activity) {
    const Event& event = activity.event;
    return std::tuple{event.start_ns, -event.end_ns, event.correlation, activity.device,
                      activity.stream};
  });
}

bool contains(const Event& outer, const Event& inner) {
  return outer.start_ns <= inner.start_ns && inner.end_ns <= outer.end_ns;
}

class Joiner {
 public:
  explicit Joiner(Trace& trace) : trace_{trace} {}

  void add_calls(std::vector<Activity>& calls, const std::vector<abi::Synchronization>& blocking) {
    std::unordered_set<std::uint32_t> blocked;
    for (const abi::Synchronization& wait : blocking) blocked.insert(wait.correlation);
    for (Activity& call : calls) {
      Event& event = call.event;
      const auto [entry, first] = call_of_.try_emplace(event.correlation, &call);
      // A runtime call makes a driver call with the same id. Keep only the outer one.
      if (!first && event.correlation != 0 && contains(entry->second->event, event)) continue;
      // A query leaves a synchronisation record too, but returns at once.
      if (event.category == Category::launch && blocked.contains(event.correlation) &&
          !trace_.names[event.name].ends_with("Query")) {
        event.category = Category::wait;
      }
      const auto [track, added] = threads_.try_emplace(call.thread);
      if (added) track->second = trace_.thread_track(call.thread);
      event.track = track->second;
      trace_.events.push_back(event);
      calls_.push_back(&call);
    }
    call_of_.erase(0);
  }

  void add_device_work(const std::vector<Activity>& work) {
    std::unordered_set<std::uint32_t> answered;
    for (const Activity& item : work) {
      Event event = item.event;
      event.track = stream_track(item);
      contexts_[item.context][item.stream] = event.track;
      if (!call_of_.contains(event.correlation) && call_of_.contains(item.other_correlation)) {
        event.correlation = item.other_correlation;
      }
      trace_.events.push_back(event);
      const auto found = call_of_.find(event.correlation);
      if (found == call_of_.end()) {
        ++trace_.quality["kernels_without_launch"];
        continue;
      }
      const Event& launch = found->second->event;
      answered.insert(event.correlation);
      if (event.start_ns < launch.start_ns) ++trace_.quality["clock_skew_events"];
    }
    // A launch into a graph that is being captured runs nothing.
    int capturing = 0;
    for (const Activity* call : calls_) {
      const std::string& name = trace_.names[call->event.name];
      if (name.find("StreamBeginCapture") != std::string::npos) ++capturing;
      if (name.ends_with("StreamEndCapture")) capturing = std::max(0, capturing - 1);
      if (call->launches && capturing == 0 && !answered.contains(call->event.correlation)) {
        ++trace_.quality["launches_without_kernel"];
      }
    }
  }

  // A wait for an event gets no link: CUPTI does not say which stream recorded the event.
  void add_links(const std::vector<abi::Synchronization>& blocking) {
    for (const abi::Synchronization& wait : blocking) {
      const auto call = call_of_.find(wait.correlation);
      const auto context = contexts_.find(wait.context);
      if (call == call_of_.end() || context == contexts_.end()) continue;
      const Event& asked = call->second->event;
      if (trace_.names[asked.name].ends_with("Query")) continue;
      const auto add = [&](LinkKind kind, TrackId stream) {
        trace_.links.push_back(
            {kind, asked.name, stream, asked.track, asked.start_ns, asked.end_ns});
      };
      const auto& streams = context->second;
      if (wait.type == abi::host_waits_for_context) {
        add(LinkKind::device_sync, streams.begin()->second);
      } else if (wait.type == abi::host_waits_for_stream && streams.contains(wait.stream)) {
        add(LinkKind::stream_sync, streams.at(wait.stream));
      }
    }
  }

  // An overhead on no thread that called CUDA gets a track of its own, and counts for no step.
  void add_overheads(const std::vector<Activity>& overheads) {
    std::optional<TrackId> elsewhere;
    for (const Activity& overhead : overheads) {
      std::optional<TrackId> track = track_of(overhead);
      if (!track && !elsewhere) {
        elsewhere = trace_.add_track({"CUDA driver and CUPTI", TrackRole::background, -1});
      }
      trace_.events.emplace_back(overhead.event).track = track ? *track : *elsewhere;
    }
  }

 private:
  TrackId stream_track(const Activity& work) {
    const auto [entry, added] =
        streams_.try_emplace(std::uint64_t{work.device} << 32 | work.stream);
    if (added) {
      entry->second = trace_.add_track({fmt::format("stream {}", work.stream), TrackRole::device,
                                        work.stream, static_cast<std::int32_t>(work.device)});
    }
    return entry->second;
  }

  std::optional<TrackId> track_of(const Activity& overhead) const {
    if (const auto found = threads_.find(overhead.thread); found != threads_.end())
      return found->second;
    if (const auto found = call_of_.find(overhead.other_correlation); found != call_of_.end()) {
      return found->second->event.track;
    }
    if (overhead.thread != 0) return std::nullopt;
    // Look for the call around it. A thread makes one call at a time, so it is among the last to
    // start before the overhead.
    constexpr int most_tries = 64;
    auto call =
        std::ranges::upper_bound(calls_, overhead.event.start_ns, {},
                                 [](const Activity* other) { return other->event.start_ns; });
    for (int tries = 0; tries < most_tries && call != calls_.begin(); ++tries) {
      if (contains((*--call)->event, overhead.event)) return (*call)->event.track;
    }
    return std::nullopt;
  }

  Trace& trace_;
  std::vector<const Activity*> calls_;  // by start
  std::unordered_map<std::uint32_t, const Activity*> call_of_;
  std::unordered_map<std::uint32_t, TrackId> threads_;
  std::unordered_map<std::uint64_t, TrackId> streams_;
  std::unordered_map<std::uint32_t, std::map<std::uint32_t, TrackId>> contexts_;  // their streams
};

// A release of memory that was allocated before the capture does not count.
void add_memory(std::vector<abi::Memory> records, Trace& trace) {
  std::ranges::stable_sort(records, {}, &abi::Memory::time);
  std::unordered_set<std::uint64_t> live;
  double bytes = 0;
  for (const abi::Memory& record : records) {
    const bool allocates = record.operation == abi::allocation;
    if (allocates ? !live.insert(record.address).second : live.erase(record.address) == 0) continue;
    bytes += (allocates ? 1 : -1) * static_cast<double>(record.bytes);
    trace.counters.push_back(
        {static_cast<Ns>(record.time), trace.names.intern(conventions::new_device_bytes), bytes});
  }
}

}  // namespace

void add_to_trace(const Capture& capture, Trace& trace) {
  for (const auto& [name, count] : capture.losses) trace.quality[name] += count;
  Activities activities = decode(capture, trace.names, trace.quality);
  sort_by_time(activities.calls);
  sort_by_time(activities.device_work);
  sort_by_time(activities.overheads);
  std::ranges::sort(activities.blocking, {}, &abi::Synchronization::correlation);

  Joiner joiner{trace};
  joiner.add_calls(activities.calls, activities.blocking);
  joiner.add_device_work(activities.device_work);
  joiner.add_links(activities.blocking);
  joiner.add_overheads(activities.overheads);
  add_memory(std::move(activities.memory), trace);
  for (const EventIndex call : formats::calls_blocked_by_stream(TraceIndex{trace}))
    trace.events[call].category = Category::wait;
  using enum Category;
  for (const Category row : {device_ops, transfer, collective, launch, compile})
    trace.observed[row] = true;
}

}  // namespace stepbench::cuda
