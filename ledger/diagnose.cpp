#include "stepbench/ledger/diagnose.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "stepbench/ledger/gaps.hpp"
#include "stepbench/ledger/launched_work.hpp"
#include "stepbench/ledger/launches.hpp"
#include "stepbench/ledger/slices.hpp"
#include "stepbench/trace/nesting.hpp"
#include "stepbench/ledger/stalls.hpp"

namespace stepbench {
namespace {

// The union of the streams' events, by merging them in order of start.
Ns busy_ns(const Trace& trace, std::vector<std::span<const EventIndex>> streams) {
  const auto start_of = [&](std::span<const EventIndex> left) {
    return trace.events[left[0]].start_ns;
  };
  Ns total = 0;
  Ns reached = std::numeric_limits<Ns>::min();
  std::ranges::make_heap(streams, std::greater{}, start_of);
  while (!streams.empty()) {
    std::ranges::pop_heap(streams, std::greater{}, start_of);
    const Event& event = trace.events[streams.back()[0]];
    if (event.kind != EventKind::span && event.end_ns > reached) {
      total += event.end_ns - std::max(event.start_ns, reached);
      reached = event.end_ns;
    }
    streams.back() = streams.back().subspan(1);
    if (streams.back().empty()) {
      streams.pop_back();
    } else {
      std::ranges::push_heap(streams, std::greater{}, start_of);
    }
  }
  return total;
}

std::vector<DeviceUse> device_uses(const TraceIndex& index) {
  const Trace& trace = index.trace();
  std::map<std::int32_t, std::vector<std::span<const EventIndex>>> devices;
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    if (trace.tracks[id].role != TrackRole::device || index.events_on(id).empty()) continue;
    devices[trace.tracks[id].device].emplace_back(index.events_on(id));
  }
  std::vector<DeviceUse> uses;
  for (const auto& [number, streams] : devices) {
    DeviceUse use{.device = number, .busy_ns = busy_ns(trace, streams)};
    for (const auto stream : streams) {
      for (const EventIndex event : stream) {
        const EventKind kind = trace.events[event].kind;
        use.kernels += kind == EventKind::kernel ? 1 : 0;
        use.copies += kind == EventKind::copy ? 1 : 0;
        use.memsets += kind == EventKind::memset ? 1 : 0;
      }
    }
    uses.push_back(use);
  }
  return uses;
}

// The step's partition, without the time when a device is busy.
Segments idle_parts(const Partition& partition, const Step& step) {
  const Segments busy = clip(partition.device(), step.start_ns, step.end_ns);
  Segments parts = overlay(busy, partition.of(step));  // only the device's claims have a rank
  std::erase_if(parts, [](const Segment& part) { return part.rank != 0; });
  return parts;
}

// Charges the device's idle time to the host events that decided the ledger's row at that time.
class IdleCauses {
 public:
  explicit IdleCauses(const TraceIndex& index) : trace_{index.trace()} {
    for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
      const TrackRole role = trace_.tracks[id].role;
      if (role == TrackRole::step || role == TrackRole::worker)
        threads_.push_back({index.events_on(id)});
    }
  }

  // Calls must come in order of time.
  void add(const Segments& idle) {
    if (idle.empty()) return;
    const Ns until = idle.back().end_ns;
    for (auto& [ahead, open] : threads_) {
      for (; !ahead.empty() && trace_.events[ahead[0]].start_ns < until; ahead = ahead.subspan(1)) {
        open.push_back(ahead[0]);
      }
      add_thread(open, idle);
      std::erase_if(open, [&](EventIndex index) { return trace_.events[index].end_ns <= until; });
    }
  }

  std::vector<IdleCause> largest() const {
    constexpr std::size_t most = 10;
    std::vector<IdleCause> causes;
    for (const auto& [key, time] : sums_) {
      if (time > 0) causes.push_back({trace_.names[key.first], key.second, time});
    }
    std::ranges::sort(causes, [](const IdleCause& a, const IdleCause& b) {
      return std::tie(b.idle_ns, a.name, a.category) < std::tie(a.idle_ns, b.name, b.category);
    });
    causes.resize(std::min(causes.size(), most));
    return causes;
  }

 private:
  void add_thread(std::span<const EventIndex> order, const Segments& idle) {
    Ns input_end = std::numeric_limits<Ns>::min();
    auto next = idle.begin();
    // Events inside the fetch of a batch count as that fetch.
    const auto claims = [&](const Event& event) {
      if (event.start_ns < input_end) return false;
      if (event.category == Category::input) input_end = event.end_ns;
      return event.kind == EventKind::span && event.category != Category::group;
    };
    for_each_innermost(trace_, order, claims, [&](Ns start, Ns end, const Event& event) {
      if (next != idle.end() && next->end_ns <= start) {
        ++next;  // usually far enough; otherwise search
        if (next != idle.end() && next->end_ns <= start) {
          next = std::ranges::upper_bound(next, idle.end(), start, {}, &Segment::end_ns);
        }
      }
      Ns time = 0;
      for (auto part = next; part != idle.end() && part->start_ns < end; ++part) {
        if (part->row != event.category) continue;
        time += std::min(end, part->end_ns) - std::max(start, part->start_ns);
      }
      if (time > 0) sums_[{event.name, event.category}] += time;
    });
  }

  struct Thread {
    std::span<const EventIndex> ahead;
    std::vector<EventIndex> open{};
  };

  const Trace& trace_;
  std::vector<Thread> threads_;
  std::map<std::pair<NameId, Category>, Ns> sums_;
};

void explain_idle_time(const TraceIndex& index, const Partition& partition,
                       std::span<const Step> steps, const Ledger& ledger, DeviceDiagnosis& into) {
  for (const Category row : ledger_rows) {
    if (ledger[row] && row != Category::device_ops) into.idle_ns[row] = 0;
  }
  constexpr std::size_t batch_size = 20'000;
  IdleCauses causes{index};
  Stalls stalls{index};
  Segments idle;
  Ns reached_ns = std::numeric_limits<Ns>::min();
  for (const Step& step : steps) {
    for (const Step& slice : slices_of(step, index.trace())) {
      const Segments parts = idle_parts(partition, slice);
      stalls.add(parts, step);
      for (const Segment& part : parts) {
        into.idle_ns[part.row] = into.idle_ns[part.row].value_or(0) + part.length_ns();
        if (part.start_ns < reached_ns) continue;  // steps on different threads may overlap
        idle.push_back(part);
        reached_ns = part.end_ns;
      }
      if (idle.size() >= batch_size) causes.add(std::exchange(idle, {}));
    }
  }
  causes.add(idle);
  into.idle_causes = causes.largest();
  stalls.finish(into);
}

void measure_device_work(const TraceIndex& index, std::span<const Step> steps,
                         DeviceDiagnosis& into) {
  const Trace& trace = index.trace();
  std::vector<Ns> kernels;
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    if (trace.tracks[id].role != TrackRole::device) continue;
    index.for_each_step(id, steps, [&](const Step&, std::span<const EventIndex> events) {
      for (const EventIndex i : events) {
        const Event& event = trace.events[i];
        if (event.kind == EventKind::copy) into.copy_ns += event.end_ns - event.start_ns;
        if (event.kind == EventKind::kernel) kernels.push_back(event.end_ns - event.start_ns);
      }
    });
  }
  into.kernels = std::ssize(kernels);
  if (kernels.empty()) return;
  const auto middle = kernels.begin() + std::ssize(kernels) / 2;
  std::ranges::nth_element(kernels, middle);
  into.median_kernel_ns = *middle;
}

}  // namespace

void diagnose(const TraceIndex& index, const Partition& partition, std::span<const Step> steps,
              Result& result) {
  result.gaps = largest_gaps(index.trace(), partition, steps, result.steps);
  result.device_diagnosis.reset();
  if (!result.device || partition.device().empty()) return;

  DeviceDiagnosis& diagnosis = result.device_diagnosis.emplace();
  diagnosis.devices = device_uses(index);
  explain_idle_time(index, partition, steps, result.ledger_ns, diagnosis);
  measure_device_work(index, steps, diagnosis);
  diagnose_launches(index, partition.device(), steps, diagnosis);
  add_launched_work(index, steps, result);
}

}  // namespace stepbench
