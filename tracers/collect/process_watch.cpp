#include "stepbench/tracers/collect/process_watch.hpp"

#include <algorithm>
#include <cstring>

#include "stepbench/support/input_file.hpp"
#include "stepbench/tracers/collect/numa.hpp"
#include "stepbench/tracers/collect/user_state.hpp"

namespace stepbench::collect {
namespace {

// Unwinding would disturb the steps, so it is put off until the end, or until the copied stacks
// exceed this size.
constexpr std::size_t most_backlog_bytes = 96 << 20;
constexpr std::size_t most_switches = 4 << 20;

// Two 32-bit fields in one word.
std::int32_t low_half(std::uint64_t word) { return static_cast<std::int32_t>(word); }
std::int32_t high_half(std::uint64_t word) { return static_cast<std::int32_t>(word >> 32); }

std::string text_in(std::span<const std::uint64_t> words) {
  const auto* text = reinterpret_cast<const char*>(words.data());
  return {text, strnlen(text, words.size_bytes())};
}

std::string proc_file(pid_t id, const char* name) {
  return read_system_file("/proc/" + std::to_string(id) + "/" + name);
}

}  // namespace

PerfPlan plan_for(const Analyses& analyses) {
  // Without hot spots, stacks only have to tell spinning from work.
  return {.period_ns = 1'013'000,
          .stack_bytes = analyses.contains(Analysis::hotspots) ? 8192U : 512U,
          .counters = counter_events(analyses, read_system_file("/proc/cpuinfo"))};
}

ProcessWatch::ProcessWatch(pid_t process, const PerfPlan& plan, bool numa)
    : process_{process},
      numa_{numa},
      nodes_{online_cpus()},
      activity_{.period_ns = plan.period_ns},
      events_{plan},
      not_inheriting_{plan.others} {
  for (const CounterEvent& event : plan.counters) counters_[event.counter];
  activity_.threads[plan.root] = {proc_file(plan.root, "comm"), process};
  for (const pid_t id : plan.others) activity_.threads[id] = {proc_file(id, "comm"), process};
  if (plan.from_exec) return;
  spaces_.map_all(process, proc_file(process, "maps"));
  next_numa_ns_ = std::numeric_limits<Ns>::max();  // it is still there to ask at the end
}

// The words are: id, process and thread, time, CPU. The clock's go on with the user state.
void ProcessWatch::take_sample(const perf_event_header& header, Body body, Ns paused_ns) {
  const auto time = static_cast<Ns>(body[2]);
  const Activity::ThreadId thread = high_half(body[1]);
  if (const auto counter = events_.counter_of(body[0])) {
    CounterLog& log = counters_[*counter];
    ++log.seen;
    if (time < paused_ns) log.kept.add({time, thread});
    return;
  }
  if (time >= paused_ns) return;
  RawSample raw{
      .sample = {.time_ns = time, .thread = thread, .node = nodes_[low_half(body[3])]},
      .process = low_half(body[1]),
      .in_kernel = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER};
  read_user_state(body.subspan(4), raw.registers, raw.stack);
  backlog_bytes_ += sizeof raw + raw.stack.size() * 8;
  backlog_.push_back(std::move(raw));
}

// The last words are: process and thread, time, CPU, id.
void ProcessWatch::take_notice(const perf_event_header& header, Body body) {
  using enum Activity::State;
  const Body own = body.first(body.size() - 4);
  const auto time = static_cast<Ns>(body[own.size() + 1]);
  const auto marked = [&](int flag) { return (header.misc & flag) != 0; };
  if (header.type == PERF_RECORD_SWITCH) {
    add_switch({time, high_half(body[0]),
                !marked(PERF_RECORD_MISC_SWITCH_OUT)          ? running
                : marked(PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) ? preempted
                                                              : blocked});
  } else if (header.type == PERF_RECORD_MMAP) {
    spaces_.map(low_half(own[0]), {time, own[1], own[1] + own[2], own[3], text_in(own.subspan(4))});
  } else if (header.type == PERF_RECORD_COMM) {
    activity_.threads[high_half(own[0])] = {text_in(own.subspan(1)), low_half(own[0])};
    if (marked(PERF_RECORD_MISC_COMM_EXEC)) spaces_.exec(low_half(own[0]), time);
  } else if (header.type == PERF_RECORD_FORK) {
    const std::int32_t process = low_half(own[0]);
    const Activity::ThreadId parent = high_half(own[1]);
    if (std::ranges::count(not_inheriting_, parent) > 0) {
      ++unwatched_;
      return;
    }
    if (process != high_half(own[0])) spaces_.fork(high_half(own[0]), process, time);
    activity_.threads.try_emplace(low_half(own[1]), activity_.threads[parent].name, process);
    add_switch({time - 1, low_half(own[1]), absent});
    add_switch({time, low_half(own[1]), preempted});
  } else if (header.type == PERF_RECORD_EXIT) {
    add_switch({time, low_half(own[1]), absent});
  } else if (header.type == PERF_RECORD_LOST) {
    lost_ += static_cast<std::int64_t>(own[1]);
    activity_.switches_whole = false;
  }
}

void ProcessWatch::add_switch(const Activity::Switch& change) {
  if (activity_.switches.size() < most_switches) return activity_.switches.push_back(change);
  activity_.switches_whole = false;
  ++lost_;
}

void ProcessWatch::unwind_oldest() {
  RawSample& raw = backlog_.front();
  if (samples_.wants_next()) raw.sample.stack = unwinder_.add(raw, spaces_);
  samples_.add(raw.sample);
  backlog_bytes_ -= sizeof raw + raw.stack.size() * 8;
  backlog_.pop_front();
}

void ProcessWatch::read_numa_maps() {
  auto bytes = bytes_by_node(proc_file(process_, "numa_maps"));
  if (!bytes.empty()) activity_.node_bytes = std::move(bytes);
}

void ProcessWatch::drain(Ns paused_ns) {
  events_.drain([&](const perf_event_header& header, Body body) {
    if (header.type == PERF_RECORD_SAMPLE) return take_sample(header, body, paused_ns);
    if (body.size() >= 4) take_notice(header, body);
  });
  while (backlog_bytes_ > most_backlog_bytes) unwind_oldest();
  if (numa_ && now_ns() > next_numa_ns_) {
    const Ns start = now_ns();
    read_numa_maps();  // this blocks the process's mmap calls, so limit it to 1% of the time
    next_numa_ns_ = start + std::max<Ns>(100 * (now_ns() - start), 50'000'000);
  }
}

void ProcessWatch::finish(Trace& trace) {
  disable();
  drain();
  if (numa_) read_numa_maps();
  while (!backlog_.empty()) unwind_oldest();
  activity_.refused = events_.refused();
  activity_.kernel_sampled = events_.kernel_sampled();
  activity_.period_ns *= samples_.stride();
  activity_.samples = std::move(samples_.items());
  unwinder_.name_stacks(activity_, trace.stacks);
  std::ranges::stable_sort(activity_.samples, {}, &Activity::Sample::time_ns);
  std::ranges::stable_sort(activity_.switches, {}, &Activity::Switch::time_ns);
  for (auto& [counter, log] : counters_) {
    Activity::Ticks& ticks = activity_.counters[counter] = events_.outcome(counter, log.seen);
    ticks.weight *= static_cast<double>(log.kept.stride());
    ticks.ticks = std::move(log.kept.items());
    std::ranges::sort(ticks.ticks, {}, &Activity::Tick::time_ns);
  }
  trace.quality["dropped_perf_records"] += lost_;
  trace.quality["unwatched_threads"] += unwatched_ + events_.unwatched();
  trace.activity = std::make_shared<const Activity>(std::move(activity_));
}

}  // namespace stepbench::collect
