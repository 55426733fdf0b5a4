#include "stepbench/harness/analysis/diagnose.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "stepbench/harness/analysis/detail/gaps.hpp"
#include "stepbench/harness/analysis/detail/launch_index.hpp"

namespace stepbench {
namespace {

using Order = std::vector<std::vector<EventIndex>>;

std::vector<DeviceUse> device_uses(const Trace& trace, const Order& order) {
  std::map<std::int32_t, std::pair<DeviceUse, Segments>> devices;
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    if (trace.tracks[id].role != TrackRole::device) continue;
    auto& [use, busy] = devices[trace.tracks[id].device];
    Segments stream;
    for (const EventIndex index : order[id]) {
      const Event& event = trace.events[index];
      if (event.kind == EventKind::span) continue;
      use.kernels += event.kind == EventKind::kernel ? 1 : 0;
      use.copies += event.kind == EventKind::copy ? 1 : 0;
      use.memsets += event.kind == EventKind::memset ? 1 : 0;
      append(stream, {event.start_ns, event.end_ns});
    }
    busy = busy.empty() ? std::move(stream) : overlay(busy, stream);
  }
  std::vector<DeviceUse> uses;
  for (auto& [number, device] : devices) {
    device.first.device = number;
    device.first.busy_ns = total_ns(device.second);
    uses.push_back(device.first);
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

// Gives idle time to the events that the ledger took its row from.
class IdleCauses {
 public:
  IdleCauses(const Trace& trace, const Order& order, const Segments& idle) : trace_{trace} {
    for (TrackId id = 0; id < trace.tracks.size(); ++id) {
      const TrackRole role = trace.tracks[id].role;
      if (role == TrackRole::step || role == TrackRole::worker) add_thread(order[id], idle);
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
    // Whatever runs inside the fetch of a batch is that fetch.
    const auto claims = [&](const Event& event) {
      if (event.start_ns < input_end) return false;
      if (event.category == Category::input) input_end = event.end_ns;
      return event.kind == EventKind::span && event.category != Category::group;
    };
    for_each_innermost(trace_, order, claims, [&](Ns start, Ns end, const Event& event) {
      if (next != idle.end() && next->end_ns <= start) {
        ++next;  // most often that is far enough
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

  const Trace& trace_;
  std::map<std::pair<NameId, Category>, Ns> sums_;
};

void explain_idle_time(const Trace& trace, const Order& order, const Partition& partition,
                       std::span<const Step> steps, const Ledger& ledger, DeviceDiagnosis& into) {
  for (const Category row : ledger_rows) {
    if (ledger[row] && row != Category::device_ops) into.idle_ns[row] = 0;
  }
  Segments idle;
  for (const Step& step : steps) {
    for (const Segment& part : idle_parts(partition, step)) {
      into.idle_ns[part.row] = into.idle_ns[part.row].value_or(0) + part.length_ns();
      // Steps on different threads may overlap.
      if (idle.empty() || part.start_ns >= idle.back().end_ns) idle.push_back(part);
    }
  }
  into.idle_causes = IdleCauses{trace, order, idle}.largest();
}

void measure_device_work(const Trace& trace, std::span<const Step> steps, DeviceDiagnosis& into) {
  std::vector<Ns> kernels;
  for (const Event& event : trace.events) {
    if (event.kind != EventKind::kernel && event.kind != EventKind::copy) continue;
    const auto after = std::ranges::upper_bound(steps, event.start_ns, {}, &Step::start_ns);
    if (after == steps.begin() || event.start_ns >= std::prev(after)->end_ns) continue;
    if (event.kind == EventKind::copy) {
      into.copy_ns += event.end_ns - event.start_ns;
    } else {
      kernels.push_back(event.end_ns - event.start_ns);
    }
  }
  into.kernels = std::ssize(kernels);
  if (kernels.empty()) return;
  const auto middle = kernels.begin() + std::ssize(kernels) / 2;
  std::ranges::nth_element(kernels, middle);
  into.median_kernel_ns = *middle;
}

}  // namespace

void diagnose(const Trace& trace, const Order& order, const Partition& partition,
              std::span<const Step> steps, Result& result) {
  result.gaps = largest_gaps(trace, partition, steps, result.steps);
  result.device_diagnosis.reset();
  if (!result.device || partition.device().empty()) return;

  DeviceDiagnosis& diagnosis = result.device_diagnosis.emplace();
  diagnosis.devices = device_uses(trace, order);
  explain_idle_time(trace, order, partition, steps, result.ledger_ns, diagnosis);
  measure_device_work(trace, steps, diagnosis);
  const LaunchIndex index{trace, order};
  diagnosis.launches = index.launches();
  diagnosis.syncs = mid_step_syncs(trace, index, partition.device(), steps);
}

}  // namespace stepbench
