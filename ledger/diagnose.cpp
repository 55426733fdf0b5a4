#include "stepbench/ledger/diagnose.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "stepbench/ledger/launched_work.hpp"
#include "stepbench/ledger/launches.hpp"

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

void diagnose_devices(const TraceIndex& index, const Segments& busy, std::span<const Step> steps,
                      Result& result) {
  DeviceDiagnosis& diagnosis = *result.device_diagnosis;
  diagnosis.devices = device_uses(index);
  measure_device_work(index, steps, diagnosis);
  diagnose_launches(index, busy, steps, diagnosis);
  add_launched_work(index, steps, result);
}

}  // namespace stepbench
