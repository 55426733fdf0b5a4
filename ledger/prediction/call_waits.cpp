#include "stepbench/ledger/prediction/call_waits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "stepbench/ledger/prediction/rules.hpp"
#include "stepbench/stats/series.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::prediction {
namespace {

// By how much the clocks of a host and its device may differ.
constexpr Ns skew_ns = 20'000;

class CallWaits {
 public:
  CallWaits(const TraceIndex& index, std::span<const Stream> streams, HostTasks& host,
            Program& program)
      : index_{index}, trace_{index.trace()}, streams_{streams}, host_{host}, program_{program} {}

  // Returns whether the trace has any such call.
  bool add_syncs() {
    std::multimap<std::pair<TrackId, Ns>, const Link*> records;
    for (const Link& link : trace_.links) {
      if (link.kind == LinkKind::stream_sync || link.kind == LinkKind::device_sync)
        records.insert({{link.to_track, link.to_ns}, &link});
    }
    std::set<const Event*> copies;  // `add_blocking_copies` sees to these
    for (const Stream& stream : streams_) {
      for (const Queued& each : stream.queue) {
        if (each.blocks) copies.insert(each.call);
      }
    }
    bool any = false;
    for (const TraceIndex::Call& each : index_.calls()) {
      const Event& call = trace_.events[each.event];
      if (call.category != Category::wait || !is_replayed(call) || copies.contains(&call)) continue;
      any = true;
      const auto [first, last] = records.equal_range({call.track, call.end_ns});
      if (first == last) guess_sync(call);
      for (auto record = first; record != last; ++record) add_recorded_sync(call, *record->second);
    }
    return any;
  }

  // XLA records no call of the driver for its waits. A wait that ends as a stream runs dry was for
  // that stream.
  void add_unmarked_syncs(const replay::Graph& graph) {
    for (const replay::Edge& edge : graph.edges) {
      const replay::Node& node = graph.nodes[edge.to];
      const auto stream = std::ranges::find(streams_, graph.nodes[edge.from].track, &Stream::track);
      if (stream == streams_.end() || edge.kind != replay::EdgeKind::inferred ||
          !host_.has(node.track) || graph.category_of(node) != Category::wait)
        continue;
      const std::ptrdiff_t done = stream->done_by(edge.from_ns);
      if (done < stream->launched_before(node.end_ns)) continue;
      wait(node.track, node.start_ns, node.end_ns, *stream, done, for_sync);
      program_.guessed_waits = true;
    }
  }

  void add_frees() {
    std::vector<bool> frees(trace_.names.size());
    for (NameId id = 0; id < frees.size(); ++id)
      frees[id] = any_match(rules::frees, trace_.names[id]);
    for (const TraceIndex::Call& each : index_.calls()) {
      const Event& call = trace_.events[each.event];
      if (!frees[call.name] || !is_replayed(call)) continue;
      for (const Stream& stream : streams_) {
        const std::ptrdiff_t last = stream.launched_before(call.start_ns);
        // Freeing a null pointer waits for nothing.
        if (stream.done_by(call.end_ns + skew_ns) >= last)
          wait(call.track, call.start_ns, call.end_ns, stream, last, for_stream);
      }
    }
  }

  void add_blocking_copies() {
    for (const Stream& stream : streams_) {
      for (const Queued& each : stream.queue) {
        if (!each.blocks || !is_replayed(*each.call)) continue;
        const Event& copy = *each.work;
        // The call may return as soon as the last part of a copy is staged.
        const Ns released_ns = std::min(copy.end_ns, each.call->end_ns);
        const double length_ns = program_.tasks[each.task].work_ns;
        program_.waits.push_back(
            {.to = host_.hold(each.call->track, each.call->start_ns, released_ns),
             .from = each.task,
             .done = length_ns > 0
                         ? static_cast<float>(static_cast<double>(released_ns - copy.start_ns) /
                                              length_ns)
                         : 1,
             .kind = any_match(rules::uploads, lower_case(trace_.names[copy.name])) ? for_upload
                                                                                    : for_sync});
      }
    }
  }

  void add_queue_waits() {
    for (const Stream& stream : streams_) {
      const std::vector<bool> blocked = find_blocked_launches(stream);
      const std::ptrdiff_t capacity = capacity_of(stream);
      const Event* last_call = nullptr;
      for (std::ptrdiff_t i = stream.backlog; i < std::ssize(stream.queue); ++i) {
        const Queued& own = stream.queue[i];
        if (own.call == nullptr || std::exchange(last_call, own.call) == own.call || own.blocks ||
            !is_replayed(*own.call))
          continue;
        const Event& call = *own.call;
        const std::ptrdiff_t done = std::min(stream.done_by(call.end_ns), i - 1);
        const std::optional<Wait> room = stream.wait_for(
            blocked[i] ? done : std::min(i - capacity, done), for_queue, origin_ns());
        if (!room) continue;
        Wait& wait = program_.waits.emplace_back(*room);
        if (!blocked[i]) {
          wait.to = host_.task_until(call.track, call.start_ns + 1);
          wait.delay_ns = static_cast<float>(call.start_ns - call.end_ns);
          continue;
        }
        const Ns released_ns = call.end_ns - usual_launch_ns_;
        wait.to = host_.hold(call.track, call.start_ns, released_ns);
        wait.delay_ns = static_cast<float>(released_ns - stream.queue[done].work->end_ns);
      }
    }
  }

  void add_step_ends() {
    for (const Step& step : trace_.steps) {
      for (const Stream& stream : streams_) {
        const std::ptrdiff_t last =
            std::min(stream.launched_before(step.end_ns), stream.done_by(step.end_ns + skew_ns));
        std::optional<Wait> wait = stream.wait_for(last, for_step, origin_ns());
        if (!wait || last < stream.backlog) continue;
        const Ns done_ns = std::min(stream.queue[last].done_ns, step.end_ns);
        const Task& closing = program_.tasks[host_.task_until(step.track, step.end_ns)];
        wait->to = host_.hold(step.track, closing.start_ns, done_ns);
        program_.waits.push_back(*wait);
      }
    }
  }

 private:
  Ns origin_ns() const { return trace_.steps.front().start_ns; }
  bool is_replayed(const Event& call) const {
    return host_.has(call.track) && host_.in_step(call.start_ns);
  }

  void wait(TrackId track, Ns start_ns, Ns end_ns, const Stream& stream, std::ptrdiff_t position,
            WaitKind kind) {
    position = std::min(position, stream.done_by(end_ns + skew_ns));
    std::optional<Wait> found = stream.wait_for(position, kind, origin_ns());
    if (!found) return;
    const Ns done_ns = position < 0 ? start_ns : stream.queue[position].work->end_ns;
    found->to = host_.hold(track, start_ns, std::min(done_ns, end_ns));
    found->delay_ns = static_cast<float>(std::min<Ns>(end_ns - done_ns, 0));
    program_.waits.push_back(*found);
  }

  void sync(const Event& call, const Stream& stream, Ns launched_ns) {
    wait(call.track, call.start_ns, call.end_ns, stream, stream.launched_before(launched_ns),
         for_sync);
  }

  void add_recorded_sync(const Event& call, const Link& record) {
    for (const Stream& stream : streams_) {
      const bool same_device =
          trace_.tracks[stream.track].device == trace_.tracks[record.from_track].device;
      if (record.kind == LinkKind::device_sync ? same_device : stream.track == record.from_track)
        sync(call, stream, record.from_ns);
    }
  }

  // Without a record, the call is taken to wait for the stream whose work ended last within it. If
  // none did, it is for the stream that was last given work, if that was done.
  void guess_sync(const Event& call) {
    const std::string& name = trace_.names[call.name];
    const bool of_event = name.find("Event") != std::string::npos;
    const Stream* chosen = nullptr;
    std::pair<bool, Ns> latest{false, std::numeric_limits<Ns>::min()};
    for (const Stream& stream : streams_) {
      const std::ptrdiff_t launched = stream.launched_before(call.start_ns);
      const std::ptrdiff_t done = std::min(launched, stream.done_by(call.end_ns + skew_ns));
      if (done < launched && !of_event) continue;
      if (any_match(rules::device_syncs, name)) {
        sync(call, stream, call.start_ns);
        continue;
      }
      const bool within = done >= 0 && stream.queue[done].done_ns > call.start_ns;
      const std::pair key{within, done < 0 ? latest.second
                                  : within ? stream.queue[done].done_ns
                                           : stream.queue[done].launched_ns};
      if ((within || done == launched) && (chosen == nullptr || key > latest)) {
        chosen = &stream;
        latest = key;
      }
    }
    if (chosen == nullptr) return;
    sync(call, *chosen, call.start_ns);
    program_.guessed_waits |= streams_.size() > 1 || of_event;
  }

  // How many pieces of work fill the queue. The launch of a graph takes one place in it, however
  // many kernels it holds.
  std::ptrdiff_t capacity_of(const Stream& stream) const {
    const auto own = std::span{stream.queue}.subspan(stream.backlog);
    std::ptrdiff_t calls = 1;
    for (std::size_t i = 1; i < own.size(); ++i) calls += own[i].call != own[i - 1].call ? 1 : 0;
    return std::max<std::ptrdiff_t>(program_.queue_depth * std::ssize(own) / calls, 1);
  }

  // A launch blocked if it took long while the queue was about as full as it ever gets. That also
  // shows the depth of the queue.
  std::vector<bool> find_blocked_launches(const Stream& stream) {
    std::vector<bool> blocked(stream.queue.size());
    std::vector<std::ptrdiff_t> depths(stream.queue.size());
    std::vector<double> shallow_ns;
    for (std::ptrdiff_t i = stream.backlog; i < std::ssize(stream.queue); ++i) {
      if (const Event* call = stream.queue[i].call) depths[i] = i - stream.done_by(call->end_ns);
    }
    const std::ptrdiff_t deepest = std::ranges::max(depths);
    const auto length_of = [&](std::size_t i) {
      return stream.queue[i].call->end_ns - stream.queue[i].call->start_ns;
    };
    const auto is_full = [&](std::size_t i) {
      return depths[i] >= deepest - std::max<std::ptrdiff_t>(deepest / 8, 1);
    };
    Ns shortest_ns = std::numeric_limits<Ns>::max();
    for (std::size_t i = 0; i < depths.size(); ++i) {
      if (stream.queue[i].call == nullptr || stream.queue[i].work->kind != EventKind::kernel)
        continue;
      shortest_ns = std::min(shortest_ns, length_of(i));
      if (!is_full(i)) shallow_ns.push_back(static_cast<double>(length_of(i)));
    }
    if (deepest < 8 || shortest_ns == std::numeric_limits<Ns>::max()) return blocked;
    usual_launch_ns_ = shallow_ns.size() >= 5 ? static_cast<Ns>(stats::median(shallow_ns))
                                              : std::min<Ns>(shortest_ns, 10'000);

    std::size_t full = 0;
    std::size_t slow = 0;
    for (std::size_t i = 0; i < depths.size(); ++i) {
      const Queued& own = stream.queue[i];
      if (own.call == nullptr || own.blocks || !is_full(i) ||
          (i > 0 && own.call == stream.queue[i - 1].call))
        continue;
      ++full;
      const std::ptrdiff_t done = stream.done_by(own.call->end_ns);
      blocked[i] = done >= 0 && length_of(i) > 2 * usual_launch_ns_ &&
                   stream.queue[done].done_ns > own.call->start_ns;
      slow += blocked[i] ? 1 : 0;
    }
    // Any launch can be slow now and then. Below the driver's usual depth, most must be.
    const bool usual_depth = deepest >= rules::launch_queue_depth - rules::launch_queue_depth / 8;
    if (slow < 3 || (!usual_depth && (2 * slow < full || slow < 16)))
      return std::vector<bool>(blocked.size());
    if (!usual_depth || deepest > program_.queue_depth) program_.queue_depth = deepest;
    return blocked;
  }

  const TraceIndex& index_;
  const Trace& trace_;
  std::span<const Stream> streams_;
  HostTasks& host_;
  Program& program_;
  Ns usual_launch_ns_ = 0;
};

}  // namespace

void add_call_waits(const TraceIndex& index, const replay::Graph& graph,
                    std::span<const Stream> streams, bool each_step, HostTasks& host,
                    Program& program) {
  if (streams.empty()) return;
  CallWaits waits{index, streams, host, program};
  if (!waits.add_syncs()) waits.add_unmarked_syncs(graph);
  waits.add_frees();
  waits.add_blocking_copies();
  waits.add_queue_waits();
  if (each_step) waits.add_step_ends();
}

}  // namespace stepbench::prediction
