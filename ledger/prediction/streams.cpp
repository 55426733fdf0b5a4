#include "stepbench/ledger/prediction/streams.hpp"

#include <algorithm>
#include <map>

#include "stepbench/ledger/prediction/refused.hpp"
#include "stepbench/ledger/prediction/rules.hpp"
#include "stepbench/stats/series.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::prediction {
namespace {

using rules::usual_delay_ns;

// A small copy from pageable memory returns at once. One to pageable memory never does.
bool blocks_its_call(const Trace& trace, const Event& work, const Event& call) {
  constexpr std::int64_t staged_bytes = 64 << 10;
  constexpr Ns longest_plain_call_ns = 100'000;
  if (work.kind != EventKind::copy || work.start_ns > call.end_ns ||
      (call.category != Category::transfer && call.category != Category::wait))
    return false;
  const std::string name = lower_case(trace.names[work.name]);
  const bool upload = any_match(rules::uploads, name);
  if (!upload && !any_match(rules::downloads, name)) return false;
  return trace.names[call.name].find("Async") == std::string::npos ||
         call.end_ns - call.start_ns > longest_plain_call_ns ||
         (name.find("pageable") != std::string::npos && (!upload || work.bytes > staged_bytes));
}

Stream stream_of(const TraceIndex& index, TrackId track) {
  const Trace& trace = index.trace();
  Stream stream{track};
  Ns launched_ns = std::numeric_limits<Ns>::min();
  Ns done_ns = launched_ns;
  for (const EventIndex i : index.events_on(track)) {
    const Event& work = trace.events[i];
    const TraceIndex::Call* launch = index.launch_of(work);
    const Event* call = launch == nullptr ? nullptr : &trace.events[launch->event];
    if (call != nullptr) launched_ns = std::max(launched_ns, call->start_ns);
    if (launched_ns == std::numeric_limits<Ns>::min()) ++stream.backlog;
    done_ns = std::max(done_ns, work.end_ns);
    stream.queue.push_back({.work = &work,
                            .call = call,
                            .launched_ns = launched_ns,
                            .done_ns = done_ns,
                            .blocks = call != nullptr && blocks_its_call(trace, work, *call)});
  }
  return stream;
}

class StreamOrder {
 public:
  StreamOrder(const TraceIndex& index, const HostTasks& host, Program& program,
              std::vector<Stream>& streams)
      : index_{index},
        trace_{index.trace()},
        host_{host},
        program_{program},
        streams_{streams},
        origin_ns_{trace_.steps.front().start_ns} {
    measure_delays();
    note_recorded_waits();
    note_unrecorded_waits();
  }

  double gap_ns() const { return gap_ns_; }

  void add_waits(const Stream& stream, std::ptrdiff_t position) {
    const Queued& own = stream.queue[position];
    const TaskId first = own.task - (communicates(trace_, *own.work) ? 1 : 0);
    std::vector<Cause> causes;
    causes.push_back(
        {std::nullopt, position > 0 ? stream.queue[position - 1].work->end_ns : never, gap_ns_});
    if (own.call != nullptr) causes.push_back(launch_of(own));
    const auto [from, to] = awaited_.equal_range(own.work);
    for (auto entry = from; entry != to; ++entry)
      add_cause(*entry->second.first, entry->second.second, own, causes);
    if (from == to) guess_causes(stream, own, causes);

    // The last cause gets all of the recorded delay. The others did not matter in the recording,
    // and get the usual delay in case they come to.
    const Cause* last = &*std::ranges::max_element(causes, {}, &Cause::allows_ns);
    for (const Cause& cause : causes) {
      const double slack_ns = cause.time_ns == never
                                  ? cause.usual_ns
                                  : static_cast<double>(own.work->start_ns - cause.time_ns);
      const auto delay_ns =
          static_cast<float>(&cause == last ? slack_ns : std::min(slack_ns, cause.usual_ns));
      if (!cause.wait) {
        program_.tasks[first].lead_ns = delay_ns;
        continue;
      }
      Wait& wait = program_.waits.emplace_back(*cause.wait);
      wait.to = first;
      wait.delay_ns += delay_ns;
    }
  }

 private:
  static constexpr Ns never = std::numeric_limits<Ns>::min() / 2;

  struct Cause {
    std::optional<Wait> wait;  // empty for the work before it on its stream
    Ns time_ns;
    double usual_ns;

    Ns allows_ns() const { return time_ns + static_cast<Ns>(usual_ns); }
  };

  void measure_delays() {
    std::vector<double> latencies;
    std::vector<double> gaps;
    for (const Stream& stream : streams_) {
      for (std::size_t i = 1; i < stream.queue.size(); ++i) {
        const Queued& own = stream.queue[i];
        if (own.call == nullptr || own.work->kind != EventKind::kernel) continue;
        const Ns free_ns = stream.queue[i - 1].done_ns;
        const bool queued = own.call->end_ns + usual_delay_ns < free_ns;
        const Ns delay_ns = own.work->start_ns - (queued ? free_ns : own.call->end_ns);
        if ((queued || free_ns < own.call->end_ns) && delay_ns < usual_delay_ns)
          (queued ? gaps : latencies).push_back(static_cast<double>(std::max<Ns>(delay_ns, 0)));
      }
    }
    if (!latencies.empty()) latency_ns_ = stats::median(latencies);
    if (!gaps.empty()) gap_ns_ = stats::median(gaps);
  }

  const Stream* stream_on(TrackId track) const {
    const auto found = std::ranges::lower_bound(streams_, track, {}, &Stream::track);
    return found == streams_.end() || found->track != track ? nullptr : &*found;
  }

  void note_recorded_waits() {
    for (const Link& link : trace_.links) {
      if (link.kind != LinkKind::stream_wait) continue;
      has_records_ = true;
      const Stream* from = stream_on(link.from_track);
      const Stream* to = stream_on(link.to_track);
      if (from == nullptr || to == nullptr || from == to) continue;
      const std::ptrdiff_t next = to->launched_before(link.to_ns) + 1;
      if (next >= std::ssize(to->queue)) continue;
      const Event* work = to->queue[next].work;
      awaited_.insert({work,
                       {from, std::min(from->launched_before(link.from_ns),
                                       from->done_by(work->start_ns + 5'000))}});
    }
  }

  // Without records, a cudaStreamWaitEvent is taken to hold back the thread's next launch.
  void note_unrecorded_waits() {
    if (has_records_) return;
    std::vector<bool> launches(trace_.events.size());
    for (const Stream& stream : streams_) {
      for (const Queued& each : stream.queue) {
        if (each.call != nullptr) launches[each.call - trace_.events.data()] = true;
      }
    }
    after_wait_call_.resize(trace_.events.size());
    for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
      bool asked = false;
      for (const EventIndex i : index_.events_on(id)) {
        const Event& event = trace_.events[i];
        if (launches[i])
          after_wait_call_[i] = std::exchange(asked, false);
        else if (event.category == Category::launch)
          asked |= any_match(rules::stream_waits, trace_.names[event.name]);
      }
    }
  }

  Cause launch_of(const Queued& own) const {
    const Event& call = *own.call;
    // A launch from a thread that is not replayed keeps its place in the step.
    const TrackId track = host_.has(call.track) ? call.track : trace_.steps.front().track;
    const Ns time_ns =
        own.blocks ? call.start_ns : std::clamp(own.work->start_ns, call.start_ns, call.end_ns);
    return {host_.reaching(track, time_ns, for_launch), time_ns,
            time_ns < call.end_ns && !own.blocks ? 0 : latency_ns_};
  }

  void add_cause(const Stream& other, std::ptrdiff_t position, const Queued& own,
                 std::vector<Cause>& causes) const {
    const Ns time_ns = position < 0 ? never : other.queue[position].work->end_ns;
    const std::optional<Wait> wait = other.wait_for(position, for_stream, origin_ns_);
    if (wait && time_ns <= own.work->start_ns + 5'000) causes.push_back({wait, time_ns, gap_ns_});
  }

  // Work that starts late, just as another stream's ends, waited for that. Where a wait is likely,
  // it is for all that the other streams had been given, if they had finished it.
  void guess_causes(const Stream& stream, const Queued& own, std::vector<Cause>& causes) {
    const Ns start_ns = own.work->start_ns;
    const Ns allowed_ns = std::ranges::max(causes, {}, &Cause::allows_ns).allows_ns();
    const bool late = start_ns > allowed_ns + usual_delay_ns;
    const bool likely = !has_records_ && own.call != nullptr &&
                        (after_wait_call_[own.call - trace_.events.data()] ||
                         own.work->category == Category::collective);
    if (!late && !likely) return;
    const std::size_t known = causes.size();
    for (const Stream& other : streams_) {
      if (&other == &stream) continue;
      const std::ptrdiff_t launched = other.launched_before(own.launched_ns + 1);
      const std::ptrdiff_t done = std::min(launched, other.done_by(start_ns));
      const bool just_ended =
          late && done >= 0 &&
          other.queue[done].done_ns > std::max(allowed_ns, start_ns - 3 * usual_delay_ns);
      if (just_ended || (likely && done == launched)) add_cause(other, done, own, causes);
    }
    program_.guessed_waits |= causes.size() > known;
  }

  const TraceIndex& index_;
  const Trace& trace_;
  const HostTasks& host_;
  Program& program_;
  const std::vector<Stream>& streams_;
  Ns origin_ns_;
  double latency_ns_ = 5'000;
  double gap_ns_ = 1'000;
  bool has_records_ = false;
  std::multimap<const Event*, std::pair<const Stream*, std::ptrdiff_t>> awaited_;
  std::vector<bool> after_wait_call_;  // by event
};

void add_stream_lane(const Trace& trace, const HostTasks& host, KindFinder& kinds, Stream& stream,
                     Program& program) {
  Rank& rank = program.ranks.back();
  const auto next_task = [&] { return static_cast<TaskId>(program.tasks.size()); };
  Lane lane{.first = next_task(),
            .rank = static_cast<std::uint32_t>(program.ranks.size() - 1),
            .role = TrackRole::device};
  if (stream.backlog > 0)
    lane.busy_ns = stream.queue[stream.backlog - 1].work->end_ns - rank.start_ns;
  const auto index_of = [&](const Event* event) {
    return static_cast<EventIndex>(event - trace.events.data());
  };
  for (Queued& each : std::span{stream.queue}.subspan(stream.backlog)) {
    const Event& work = *each.work;
    Task task{.start_ns = work.start_ns,
              .end_ns = work.start_ns,
              .kind = kinds.of_device(index_of(&work)),
              .step = host.step_of(each.launched_ns)};
    if (communicates(trace, work)) {
      rank.collectives.push_back({program.names.intern(trace.names[work.name]), next_task()});
      program.tasks.push_back(task);
    }
    task.end_ns = work.end_ns;
    task.work_ns = static_cast<double>(work.end_ns - work.start_ns);
    each.task = next_task();
    program.tasks.push_back(task);

    Launch launch{.work = each.task,
                  .op_start_ns = each.launched_ns,
                  .op_end_ns = each.launched_ns,
                  .kind = work.kind,
                  .bytes = work.bytes};
    if (each.call != nullptr && host.has(each.call->track)) {
      const Event& op = kinds.outermost_op(index_of(each.call));
      launch.call = host.task_until(each.call->track, each.call->end_ns);
      launch.op_start_ns = op.start_ns;
      launch.op_end_ns = op.end_ns;
    }
    rank.launches.push_back(launch);
  }
  lane.end = next_task();
  if (lane.end > lane.first) program.lanes.push_back(lane);
}

}  // namespace

std::ptrdiff_t Stream::launched_before(Ns time) const {
  return std::ranges::lower_bound(queue, time, {}, &Queued::launched_ns) - queue.begin() - 1;
}

std::ptrdiff_t Stream::done_by(Ns time) const {
  return std::ranges::upper_bound(queue, time, {}, &Queued::done_ns) - queue.begin() - 1;
}

std::optional<Wait> Stream::wait_for(std::ptrdiff_t position, WaitKind kind, Ns origin_ns) const {
  constexpr std::ptrdiff_t most_laps_back = 4;
  const std::ptrdiff_t in_lap = std::ssize(queue) - backlog;
  if (in_lap == 0) return std::nullopt;
  const std::ptrdiff_t laps = position >= backlog ? 0 : (backlog - position + in_lap - 1) / in_lap;
  if (laps > most_laps_back) return std::nullopt;
  Wait wait{.from = queue[position + laps * in_lap].task,
            .kind = kind,
            .laps_back = static_cast<std::uint8_t>(laps)};
  if (position >= 0)
    wait.recorded_ns = static_cast<double>(queue[position].work->end_ns - origin_ns);
  return wait;
}

std::vector<Stream> add_streams(const TraceIndex& index, const HostTasks& host, KindFinder& kinds,
                                Program& program) {
  const Trace& trace = index.trace();
  std::vector<Stream> streams;
  double all_ns = 0;
  double launched_ns = 0;
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    if (trace.tracks[id].role != TrackRole::device || index.events_on(id).empty()) continue;
    add_stream_lane(trace, host, kinds, streams.emplace_back(stream_of(index, id)), program);
    for (const Queued& each : streams.back().queue) {
      const auto length_ns = static_cast<double>(each.work->end_ns - each.work->start_ns);
      all_ns += each.work->start_ns < trace.steps.back().end_ns ? length_ns : 0;
      launched_ns += each.call != nullptr ? length_ns : 0;
    }
  }
  if (launched_ns < 0.5 * all_ns)
    throw Refused(
        "the trace does not link most of the device's work to the calls that launched it");

  StreamOrder order{index, host, program, streams};
  for (const Stream& stream : streams) {
    for (std::ptrdiff_t i = stream.backlog; i < std::ssize(stream.queue); ++i)
      order.add_waits(stream, i);
  }
  Rank& rank = program.ranks.back();
  rank.kernel_gap_ns = order.gap_ns();
  std::ranges::stable_sort(rank.launches, {}, &Launch::op_start_ns);
  return streams;
}

}  // namespace stepbench::prediction
