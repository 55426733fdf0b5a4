#include "stepbench/tracers/collect/perf_events.hpp"

#include <sys/ioctl.h>

#include <array>
#include <cerrno>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/tracers/collect/numa.hpp"
#include "stepbench/tracers/collect/user_state.hpp"

namespace stepbench::collect {
namespace {

constexpr std::size_t most_pages = 512;
constexpr std::size_t least_pages = 16;

struct Reading {
  double count = 0;
  double running_ns = 0;

  void add(int descriptor) {
    std::array<std::uint64_t, 2> words{};
    if (read(descriptor, words.data(), sizeof words) != sizeof words) return;
    count += static_cast<double>(words[0]);
    running_ns += static_cast<double>(words[1]);
  }
};

std::string why_no_counter() {
  if (errno != ENOENT && errno != EOPNOTSUPP && errno != EINVAL && errno != ENODEV) {
    return "perf_event_open: " + errno_message();
  }
  const perf_event_attr cycles{.type = PERF_TYPE_HARDWARE, .exclude_kernel = 1, .exclude_hv = 1};
  return open_perf_event(cycles, {}) ? "this CPU cannot sample that event"
                                     : "this machine has no hardware counters, as in many VMs";
}

}  // namespace

PerfEvents::PerfEvents(PerfPlan plan) : plan_{std::move(plan)} {
  // Without privileges, we may not sample the kernel, and may lock little memory.
  for (const bool kernel : {true, false}) {
    kernel_ = kernel;
    for (std::size_t pages = most_pages; pages >= least_pages; pages /= 2) {
      refused_ = open_all(pages);
      if (refused_.empty() && (unwatched_ == 0 || pages == least_pages)) return;
    }
  }
  rings_.clear();
  clocks_.clear();
  counters_.clear();
  refused_ = "the kernel refuses perf events (" + refused_ + "; perf_event_paranoid is " +
             read_system_file("/proc/sys/kernel/perf_event_paranoid") +
             ", and must be 2 or less; a container needs --cap-add PERFMON)";
}

std::string PerfEvents::open_all(std::size_t pages) {
  rings_.clear();
  clocks_.clear();
  counters_.clear();
  ids_.clear();
  unwatched_ = 0;
  for (const CounterEvent& event : plan_.counters) {
    counters_.emplace(
        event.counter,
        Opened{.event = event, .refused = event.config ? "" : "no event is known for this CPU"});
  }
  const DescriptorRoom room;
  const auto cpus = online_cpus();
  fit_counters(std::ssize(cpus) + std::ssize(plan_.others), room.size());
  // An event that new threads inherit can have a buffer only if it is tied to one CPU.
  for (const auto& [cpu, node] : cpus) {
    if (std::string error = open({plan_.root, cpu}, pages, room); !error.empty()) return error;
  }
  for (const pid_t thread : plan_.others) {
    const bool watched = open({thread, -1}, pages, room).empty();
    if (!watched && std::filesystem::exists("/proc/" + std::to_string(thread))) ++unwatched_;
  }
  return "";
}

// Each counter needs a descriptor for each target, and one more for the target's clock.
void PerfEvents::fit_counters(std::int64_t targets, std::int64_t room) {
  std::int64_t needed = targets;
  for (auto& [counter, opened] : counters_) {
    if (!opened.refused.empty()) continue;
    needed += targets;
    if (needed <= room) continue;
    opened.refused = "the limit on open files is too low for " + std::to_string(targets) +
                     " CPUs and threads; raise it with ulimit -Hn";
  }
}

perf_event_attr PerfEvents::attributes(PerfTarget target) const {
  perf_event_attr common{};
  common.sample_type =
      PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
  common.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
  common.inherit = target.thread == plan_.root;
  common.disabled = common.enable_on_exec = plan_.from_exec;
  common.exclude_kernel = !kernel_;
  common.exclude_hv = 1;
  return common;
}

std::string PerfEvents::open(PerfTarget target, std::size_t pages, const DescriptorRoom& room) {
  perf_event_attr clock = attributes(target);
  clock.type = PERF_TYPE_SOFTWARE;
  clock.config = PERF_COUNT_SW_CPU_CLOCK;
  clock.sample_period = plan_.period_ns;
  clock.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  clock.sample_regs_user = sampled_registers;
  clock.sample_stack_user = plan_.stack_bytes;
  clock.sample_id_all = clock.context_switch = clock.mmap = clock.task = 1;
  clock.comm = clock.comm_exec = 1;
  PerfRing& ring = rings_.emplace_back(clock, pages, target);
  if (std::string error = ring.error(); !error.empty()) {
    rings_.pop_back();
    return error;
  }
  for (auto& [counter, opened] : counters_) {
    if (!opened.refused.empty()) continue;
    perf_event_attr counting = attributes(target);
    counting.type = opened.event.type;
    counting.config = *opened.event.config;
    counting.sample_period = opened.event.period;
    counting.sample_id_all = 1;
    Descriptor event = open_perf_event(counting, target);
    std::uint64_t id = 0;
    if (event && ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, ring.descriptor()) == 0 &&
        ioctl(event.get(), PERF_EVENT_IOC_ID, &id) == 0) {
      ids_[id] = counter;
      opened.descriptors.push_back(room.keep(std::move(event)));
    } else if (errno != ESRCH) {
      opened.refused = why_no_counter();
      opened.descriptors.clear();
    }
  }
  Descriptor of_clock = ring.take_descriptor();
  if (std::ssize(clocks_) < room.size()) clocks_.push_back(room.keep(std::move(of_clock)));
  return "";
}

std::optional<Counter> PerfEvents::counter_of(std::uint64_t id) const {
  const auto found = ids_.find(id);
  return found == ids_.end() ? std::nullopt : std::optional{found->second};
}

void PerfEvents::drain(const PerfRing::Take& take) {
  for (PerfRing& ring : rings_) ring.drain(take);
}

void PerfEvents::disable() {
  for (const auto& [counter, opened] : counters_) {
    for (const Descriptor& event : opened.descriptors)
      ioctl(event.get(), PERF_EVENT_IOC_DISABLE, 0);
  }
  for (const Descriptor& clock : clocks_) ioctl(clock.get(), PERF_EVENT_IOC_DISABLE, 0);
}

Activity::Ticks PerfEvents::outcome(Counter counter, std::int64_t ticks) const {
  if (!refused_.empty()) return {.refused = refused_};
  const Opened& opened = counters_.at(counter);
  if (!opened.refused.empty()) return {.refused = opened.refused};
  Reading own;
  Reading clock;
  for (const Descriptor& event : opened.descriptors) own.add(event.get());
  for (const Descriptor& event : clocks_) clock.add(event.get());
  if (own.running_ns == 0) return {.refused = "other users kept the hardware counters busy"};
  if (opened.event.type == PERF_TYPE_SOFTWARE) clock = own;  // these are never multiplexed
  return {.weight = opened.event.unit * tick_weight(own.count, static_cast<double>(ticks),
                                                    own.running_ns, clock.running_ns)};
}

}  // namespace stepbench::collect
