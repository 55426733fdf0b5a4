#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "stepbench/ledger/ops/analyses.hpp"

namespace stepbench::collect {
namespace {

using State = Activity::State;

constexpr std::size_t most_threads_listed = 16;

// A thread takes part in a call if it runs, or is ready to run, for this share of the call. The
// share is higher for the steps' thread, which may only hand out the work.
constexpr double least_part = 0.02;
constexpr double least_part_of_caller = 0.1;

struct CallLoad {
  int threads = 0;
  double work_ns = 0;
  double most_work_ns = 0;
  double blocked_ns = 0;
  double all_ns = 0;
};

struct Spinning {
  std::int64_t samples = 0;
  std::int64_t spinning = 0;

  double share() const {
    return samples == 0 ? 0 : static_cast<double>(spinning) / static_cast<double>(samples);
  }
};

void add_time(ThreadTime& sum, const ThreadTime& part) {
  sum.running_ns += part.running_ns;
  sum.spinning_ns += part.spinning_ns;
  sum.blocked_ns += part.blocked_ns;
  sum.preempted_ns += part.preempted_ns;
}

// Threads that last for only one call are not worth listing one by one.
std::vector<ThreadTime> joined_by_name(const std::vector<ThreadTime>& threads,
                                       const OpTimeline& timeline) {
  std::map<std::pair<std::string, bool>, std::pair<ThreadTime, int>> groups;
  for (const ThreadTime& thread : threads) {
    auto& [sum, count] = groups[{thread.name, timeline.runs_steps(thread.id)}];
    add_time(sum, thread);
    sum.id = ++count == 1 ? thread.id : 0;
    sum.name = count == 1 ? thread.name : thread.name + " (" + std::to_string(count) + " threads)";
  }
  std::vector<ThreadTime> sums;
  sums.reserve(groups.size());
  for (const auto& [name, group] : groups) sums.push_back(group.first);
  return sums;
}

class ThreadTally {
 public:
  ThreadTally(const OpTimeline& timeline, const Activity& activity, Collected& collected)
      : timeline_{timeline},
        activity_{activity},
        ops_{collected.ops},
        loads_(ops_.size()),
        running_(ops_.size()) {
    for (OpId op = 0; op < ops_.size(); ++op) {
      ops_[op].threading.emplace();
      loads_[op].resize(timeline.calls(op).size());
    }
    for (const Activity::Sample& sample : activity.samples) {
      const auto op = timeline.op_at(sample.thread, sample.time_ns);
      if (!op) continue;
      Spinning& count = spinning_[{sample.thread, *op}];
      ++count.samples;
      count.spinning += sample.spinning ? 1 : 0;
    }
  }

  void add_thread(Activity::ThreadId id, const std::vector<Activity::Switch>& switches) {
    thread_ = id;
    // Before its first switch, a thread was in the opposite state. If it never switched, its
    // samples show whether it ran.
    const auto sampled = spinning_.lower_bound({id, 0});
    const bool was_running = switches.empty()
                                 ? sampled != spinning_.end() && sampled->first.first == id
                                 : switches.front().state != State::running;
    State state = was_running || (switches.empty() && timeline_.runs_steps(id)) ? State::running
                                                                                : State::blocked;
    if (switches.size() > 1 && switches.front().state == State::absent) state = State::absent;
    Ns since = timeline_.stepping().front().start_ns;
    for (const Activity::Switch& change : switches) {
      add_interval(since, change.time_ns, state);
      since = change.time_ns;
      state = change.state;
    }
    add_interval(since, timeline_.stepping().back().end_ns, state);

    for (auto& [op, open] : open_) {
      close_call(op, open);
      running_[op].push_back(std::move(open.running));
      if (open.total.running_ns + open.total.blocked_ns + open.total.preempted_ns == 0) continue;
      open.total.id = id;
      const auto named = activity_.threads.find(id);
      if (named != activity_.threads.end()) open.total.name = named->second.name;
      add_time(ops_[op].threading->total, open.total);
      ops_[op].threading->by_thread.push_back(open.total);
    }
    open_.clear();
  }

  void finish() {
    for (OpId op = 0; op < ops_.size(); ++op) {
      OpThreading& threading = *ops_[op].threading;
      const auto wall_ns = static_cast<double>(std::max<Ns>(ops_[op].wall_ns, 1));
      double most_ns = 0;
      double mean_ns = 0;
      double blocked_ns = 0;
      double all_ns = 0;
      for (std::size_t call = 0; call < loads_[op].size(); ++call) {
        const CallLoad& load = loads_[op][call];
        threading.threads +=
            load.threads * static_cast<double>(timeline_.calls(op)[call].length_ns()) / wall_ns;
        blocked_ns += load.blocked_ns;
        all_ns += load.all_ns;
        most_ns += load.most_work_ns;
        mean_ns += load.work_ns / std::max(load.threads, 1);
      }
      threading.blocked = blocked_ns / std::max(all_ns, 1.0);
      threading.busy =
          static_cast<double>(total_ns(overlay_all(std::move(running_[op])))) / wall_ns;
      const ThreadTime& total = threading.total;
      threading.cores = static_cast<double>(total.running_ns - total.spinning_ns) / wall_ns;
      if (threading.threads >= 1.5 && mean_ns > 0) threading.imbalance = most_ns / mean_ns - 1;
      if (static_cast<double>(threading.by_thread.size()) > 4 * (threading.threads + 1)) {
        threading.by_thread = joined_by_name(threading.by_thread, timeline_);
      }
      std::ranges::stable_sort(threading.by_thread, std::greater{}, &ThreadTime::running_ns);
      threading.by_thread.resize(std::min(threading.by_thread.size(), most_threads_listed));
    }
  }

 private:
  // The current thread's time in one op: in all, and in the latest call.
  struct Open {
    ThreadTime total;
    ThreadTime in_call;
    Segments running;
    std::size_t call = 0;
    bool own = false;
  };

  void add_interval(Ns start_ns, Ns end_ns, State state) {
    if (state == State::absent || end_ns <= start_ns) return;
    timeline_.for_each(thread_, start_ns, end_ns, [&](const OpTimeline::Stretch& part, bool own) {
      Open& open = open_[part.op];
      const std::size_t call = timeline_.call_at(part.op, part.start_ns);
      if (call != open.call) close_call(part.op, open);
      open.call = call;
      open.own |= own;
      if (state == State::running) append(open.running, {part.start_ns, part.end_ns});
      ThreadTime& time = open.in_call;
      (state == State::running   ? time.running_ns
       : state == State::blocked ? time.blocked_ns
                                 : time.preempted_ns) += part.end_ns - part.start_ns;
    });
  }

  void close_call(OpId op, Open& open) {
    ThreadTime time = std::exchange(open.in_call, {});
    const bool caller = timeline_.runs_steps(thread_);
    const bool takes_part = static_cast<double>(time.running_ns + time.preempted_ns) >=
                            (caller ? least_part_of_caller : least_part) *
                                static_cast<double>(timeline_.calls(op)[open.call].length_ns());
    // An idle thread is not blocked in the op.
    if (!std::exchange(open.own, false) && !takes_part && !caller) time.blocked_ns = 0;
    time.spinning_ns =
        std::llround(static_cast<double>(time.running_ns) * spinning_[{thread_, op}].share());
    add_time(open.total, time);
    if (!takes_part) return;
    CallLoad& load = loads_[op][open.call];
    const auto work_ns = static_cast<double>(time.running_ns - time.spinning_ns);
    ++load.threads;
    load.work_ns += work_ns;
    load.most_work_ns = std::max(load.most_work_ns, work_ns);
    if (caller) return;  // it waits for the other threads, with or without a lock
    load.blocked_ns += static_cast<double>(time.blocked_ns);
    load.all_ns += static_cast<double>(time.running_ns + time.blocked_ns + time.preempted_ns);
  }

  const OpTimeline& timeline_;
  const Activity& activity_;
  std::vector<OpAnalysis>& ops_;
  std::vector<std::vector<CallLoad>> loads_;
  std::vector<std::vector<Segments>> running_;  // by op and thread
  std::map<std::pair<Activity::ThreadId, OpId>, Spinning> spinning_;
  Activity::ThreadId thread_ = 0;
  std::map<OpId, Open> open_;
};

}  // namespace

void add_threading(const OpTimeline& timeline, const Activity& activity, Collected& collected) {
  if (!activity.switches_whole) {
    collected.not_measured["threading"] =
        "records of context switches were lost; collect it alone, or for fewer steps";
    return;
  }
  std::map<Activity::ThreadId, std::vector<Activity::Switch>> switches;
  for (const auto& [id, thread] : activity.threads) switches[id];
  for (const Activity::Switch& change : activity.switches)
    switches[change.thread].push_back(change);
  ThreadTally tally{timeline, activity, collected};
  for (const auto& [id, changes] : switches) tally.add_thread(id, changes);
  tally.finish();
}

}  // namespace stepbench::collect
