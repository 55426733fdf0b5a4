#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "stepbench/ledger/replay/graph.hpp"
#include "stepbench/support/sort_runs.hpp"

namespace stepbench::replay {
namespace {

// A shorter gap between a thread's events is its own work, and no wait for another thread.
constexpr Ns shortest_wait_ns = 20'000;
// How long a thread may take to wake up.
constexpr Ns wake_up_ns = 100'000;

class EdgeFinder {
 public:
  EdgeFinder(const TraceIndex& index, Graph& graph)
      : index_{index}, trace_{index.trace()}, graph_{graph}, runs_steps_(trace_.tracks.size()) {
    for (const Step& step : trace_.steps) runs_steps_[step.track] = true;
  }

  void add_recorded() {
    queues_.resize(trace_.tracks.size());
    for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
      if (on_device(id)) add_launches(id);
    }
    for (const Link& link : trace_.links) {
      if (link.kind == LinkKind::producer || link.kind == LinkKind::flow) add_hand_over(link);
      if (is_wait(link.kind)) add_device_wait(link);
    }
  }

  void add_inferred() {
    find_rests();
    // The steps' threads come first, since a worker is not woken by a thread that waits.
    for (const bool of_steps : {true, false}) {
      for (const Node& node : graph_.nodes) {
        if (runs_steps_[node.track] != of_steps || node.ready_ns > node.start_ns ||
            !counts(node.track) || on_device(node.track))
          continue;
        if (idles(node)) {
          add_wake_up(node);
        } else if (may_wait(node)) {
          add_end_of_wait(node);
        }
      }
    }
  }

 private:
  struct Queued {
    Ns launched_ns;  // of this work and all before it on its stream
    Ns end_ns;
    const Node* gap;  // just before it
  };
  // The instant at which a thread or a stream stopped working.
  struct Rest {
    Ns time_ns;
    TrackId track;
  };

  bool on_device(TrackId id) const { return trace_.tracks[id].role == TrackRole::device; }
  bool counts(TrackId id) const {
    return runs_steps_[id] || on_device(id) || trace_.tracks[id].role == TrackRole::worker;
  }

  bool between_tasks(const Node& node) const {
    return !runs_steps_[node.track] && graph_.category_of(node) == Category::unattributed;
  }
  bool idles(const Node& node) const {
    return between_tasks(node) && (node.end_ns - node.start_ns >= shortest_wait_ns ||
                                   graph_.starts_track(graph_.id_of(node)));
  }
  bool waits(const Node& node) const {
    return node.state != CpuState::running || graph_.category_of(node) == Category::wait;
  }
  // Without records of context switches, any long stretch outside ops may be a wait.
  bool may_wait(const Node& node) const {
    const bool switches_known = runs_steps_[node.track] && trace_.observed[Category::preempted];
    return waits(node) || (!switches_known && graph_.category_of(node) >= Category::python &&
                           node.end_ns - node.start_ns >= shortest_wait_ns);
  }

  void add(TrackId from_track, Ns from_ns, const Node* to, EdgeKind kind) {
    if (to == nullptr || to->track == from_track) return;
    from_ns = std::min(from_ns, to->end_ns);  // the clocks of a host and a device differ a little
    const Node* from = graph_.node_until(from_track, from_ns);
    if (from == nullptr) return;
    graph_.edges.push_back({graph_.id_of(*from), graph_.id_of(*to), from_ns, kind});
    Ns& ready_ns = graph_.nodes[graph_.id_of(*to)].ready_ns;
    ready_ns = std::max(ready_ns, from_ns);
  }

  // The driver holds about 1,024 launches for a stream. A further one blocks until some have run.
  void add_wait_for_room(TrackId stream, const Event& call) {
    constexpr std::ptrdiff_t nearly_full = 900;
    const std::vector<Queued>& queue = queues_[stream];
    const auto running = std::ranges::upper_bound(queue, call.end_ns, {}, &Queued::end_ns);
    if (queue.end() - running < nearly_full || running == queue.begin() ||
        call.end_ns - call.start_ns < shortest_wait_ns)
      return;
    if (running[-1].end_ns > call.start_ns)
      add(stream, running[-1].end_ns, graph_.node_until(call.track, call.end_ns), EdgeKind::sync);
  }

  void add_launches(TrackId stream) {
    Ns launched_ns = std::numeric_limits<Ns>::min();
    for (const Node& node : graph_.nodes_on(stream)) {
      if (node.event == TraceIndex::no_event) continue;
      const Event& work = trace_.events[node.event];
      if (work.start_ns != node.start_ns) continue;
      const Node* gap = &node - 1;
      if (const TraceIndex::Call* launch = index_.launch_of(work)) {
        const Event& call = trace_.events[launch->event];
        launched_ns = std::max(launched_ns, call.start_ns);
        const bool blocks = work.kind == EventKind::copy && call.start_ns < work.end_ns &&
                            work.end_ns <= call.end_ns;
        // A call that waits for its copy has queued it at its start.
        add(call.track, blocks ? call.start_ns : call.end_ns, gap, EdgeKind::launch);
        if (blocks)
          add(stream, work.end_ns, graph_.node_until(call.track, call.end_ns), EdgeKind::sync);
        if (!blocks) add_wait_for_room(stream, call);
      }
      queues_[stream].push_back({launched_ns, work.end_ns, gap});
    }
  }

  auto first_queued_from(TrackId stream, Ns time) const {
    return std::ranges::lower_bound(queues_[stream], time, {}, &Queued::launched_ns);
  }

  void add_device_wait(const Link& link) {
    const Node* to = nullptr;
    if (link.kind != LinkKind::stream_wait) {
      to = graph_.node_until(link.to_track, link.to_ns);
    } else if (const auto next = first_queued_from(link.to_track, link.to_ns);
               next != queues_[link.to_track].end()) {
      to = next->gap;
    }
    for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
      const bool same_device = trace_.tracks[id].device == trace_.tracks[link.from_track].device;
      if (link.kind == LinkKind::device_sync ? !same_device : id != link.from_track) continue;
      const auto later = first_queued_from(id, link.from_ns);
      if (later == queues_[id].begin()) continue;
      add(id, std::prev(later)->end_ns, to,
          link.kind == LinkKind::stream_wait ? EdgeKind::stream_wait : EdgeKind::sync);
    }
  }

  // The consumer marks a hand-over a little after its wait for it has ended.
  void add_hand_over(const Link& link) {
    constexpr int most_nodes_back = 8;
    const Node* marked = graph_.node_until(link.to_track, link.to_ns);
    if (marked == nullptr || link.from_ns > link.to_ns || on_device(link.to_track)) return;
    const Node* first = graph_.nodes_on(link.to_track).data();
    for (const Node* node = marked; marked - node < most_nodes_back; --node) {
      if (node->end_ns < link.from_ns || node->end_ns + wake_up_ns < link.to_ns) break;
      if (between_tasks(*node) || may_wait(*node) || graph_.category_of(*node) == Category::input) {
        if (node->start_ns < link.from_ns)
          return add(link.from_track, link.from_ns, node, EdgeKind::hand_over);
      }
      if (node == first) break;
    }
    if (link.from_ns <= marked->start_ns)
      add(link.from_track, link.from_ns, marked, EdgeKind::hand_over);
  }

  void find_rests() {
    const auto works = [&](const Node& node) {
      return !idles(node) && !waits(node) && node.ready_ns == node.start_ns;
    };
    for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
      if (!counts(id) || runs_steps_[id]) continue;
      const std::span<const Node> nodes = graph_.nodes_on(id);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (!on_device(id) && waits(nodes[i])) wake_ups_ns_.push_back(nodes[i].end_ns);
        if (between_tasks(nodes[i]) || waits(nodes[i])) continue;
        if (!on_device(id) && graph_.category_of(nodes[i]) < Category::launch)
          ops_.push_back(&nodes[i]);
        std::size_t next = i + 1;
        while (next < nodes.size() && between_tasks(nodes[next]) && works(nodes[next])) ++next;
        // Other threads may wait for any kernel, and not only for the last of a row.
        if (on_device(id) || next == nodes.size() || !works(nodes[next]))
          rests_.push_back({nodes[i].end_ns, id});
      }
    }
    sort_runs(rests_, &Rest::time_ns);
    sort_runs(ops_, &Node::end_ns);
    sort_runs(wake_ups_ns_, std::identity{});
  }

  // The latest rest of another track in (after_ns, until_ns]; null if there is none.
  const Rest* latest_rest(const Node& node, Ns after_ns, Ns until_ns, bool of_devices) const {
    constexpr int most_passed_over = 64;
    auto rest = std::ranges::upper_bound(rests_, until_ns, {}, &Rest::time_ns);
    for (int i = 0; i < most_passed_over && rest != rests_.begin(); ++i) {
      if ((--rest)->time_ns <= after_ns) break;
      if (rest->track != node.track && (of_devices || !on_device(rest->track))) return &*rest;
    }
    return nullptr;
  }

  // A wait that ends just as other work does was a wait for that work. Any other, such as a sleep,
  // keeps its length.
  void add_end_of_wait(const Node& node) {
    const Ns length = node.end_ns - node.start_ns;
    const Ns lag = std::min(std::max(wake_up_ns, length / 10), waits(node) ? length : length / 2);
    // A worker still has its own ranges to close after it has signalled.
    const Rest* rest = latest_rest(node, node.end_ns - lag, node.end_ns, waits(node));
    if (rest == nullptr)
      rest = latest_rest(node, node.end_ns, node.end_ns + shortest_wait_ns, false);
    if (rest != nullptr) return add(rest->track, rest->time_ns, &node, EdgeKind::inferred);
    if (!waits(node)) return;
    // The thread that it woke can take its CPU, and then those ranges stay open for long.
    const auto later = std::ranges::upper_bound(ops_, node.end_ns, {}, &Node::end_ns);
    const Node* op = later == ops_.begin() ? nullptr : later[-1];
    if (op == nullptr || op->end_ns <= node.end_ns - lag ||
        op->end_ns != trace_.events[op->event].end_ns)
      op = later != ops_.end() && was_left_open(**later, node, lag) ? *later : nullptr;
    if (op != nullptr) add(op->track, op->end_ns, &node, EdgeKind::inferred);
  }

  // Even the op's own range can stay open. It was done if a worker, which waited for it, woke up
  // just before the step's thread ended its `wait`.
  bool was_left_open(const Node& op, const Node& wait, Ns lag) const {
    const auto woken = std::ranges::upper_bound(wake_ups_ns_, wait.end_ns - lag);
    return runs_steps_[wait.track] && woken != wake_ups_ns_.end() && *woken <= wait.end_ns &&
           op.start_ns < *woken - shortest_wait_ns;
  }

  // An executor starts an op when another has ended, or from within one that shares its work out.
  // Returns whether another worker ran an op since `since_ns`.
  bool add_wake_up_by_op(const Node& node, Ns since_ns) {
    constexpr std::ptrdiff_t most_passed_over = 64;
    const auto later = std::ranges::upper_bound(ops_, node.end_ns, {}, &Node::end_ns);
    const auto is_other = [&](const Node* op) { return op->track != node.track; };
    const std::span before{later - std::min(later - ops_.begin(), most_passed_over), later};
    const std::span after{later, later + std::min(ops_.end() - later, most_passed_over)};
    const auto ended = std::find_if(before.rbegin(), before.rend(), is_other);
    const auto running = std::ranges::find_if(after, [&](const Node* op) {
      return is_other(op) && op->start_ns < node.end_ns - shortest_wait_ns;
    });
    const bool any_ended = ended != before.rend() && (*ended)->end_ns > since_ns;
    if (running != after.end() && !(any_ended && (*ended)->end_ns > node.end_ns - wake_up_ns)) {
      add((*running)->track, node.end_ns, &node, EdgeKind::inferred);
      return true;
    }
    if (any_ended) add((*ended)->track, (*ended)->end_ns, &node, EdgeKind::inferred);
    return any_ended;
  }

  // An idle worker is woken by the step's thread or, while that waits, by another worker.
  void add_wake_up(const Node& node) {
    const auto next = std::ranges::lower_bound(trace_.steps, node.end_ns, {}, &Step::start_ns);
    if (next == trace_.steps.begin()) return;
    const TrackId stepping = std::prev(next)->track;
    const Node* waker = graph_.node_until(stepping, node.end_ns);
    if (waker != nullptr && waker->ready_ns > node.end_ns &&
        add_wake_up_by_op(node, std::max(node.start_ns, waker->start_ns)))
      return;
    if (waker != nullptr && may_wait(*waker)) {
      const Ns since_ns = std::max({node.start_ns, waker->start_ns, node.end_ns - wake_up_ns});
      if (const Rest* rest = latest_rest(node, since_ns, node.end_ns, false))
        return add(rest->track, rest->time_ns, &node, EdgeKind::inferred);
    }
    add(stepping, node.end_ns, &node, EdgeKind::inferred);
  }

  const TraceIndex& index_;
  const Trace& trace_;
  Graph& graph_;
  std::vector<bool> runs_steps_;
  std::vector<std::vector<Queued>> queues_;  // by track
  std::vector<Rest> rests_;
  std::vector<const Node*> ops_;  // on workers, in order of their ends
  std::vector<Ns> wake_ups_ns_;   // the ends of workers' waits, in order
};

}  // namespace

void add_edges(const TraceIndex& index, Graph& graph) {
  EdgeFinder finder{index, graph};
  finder.add_recorded();
  finder.add_inferred();
  sort_runs(graph.edges, &Edge::to);
  graph.first_edges.resize(graph.nodes.size() + 1);
  for (const Edge& edge : graph.edges) ++graph.first_edges[edge.to + 1];
  std::partial_sum(graph.first_edges.begin(), graph.first_edges.end(), graph.first_edges.begin());
}

}  // namespace stepbench::replay
