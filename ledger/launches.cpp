#include "stepbench/ledger/launches.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

namespace stepbench {
namespace {

using DeviceCall = TraceIndex::Call;

// What came of each of the index's calls.
enum class CallOutcome : std::uint8_t { no_work, returned_before_its_work, waited_for_its_work };

std::optional<NameId> op_name_of(const Trace& trace, const DeviceCall& call) {
  if (call.op == TraceIndex::no_event) return std::nullopt;
  return trace.events[call.op].name;
}

std::vector<Launch> sum_launches(const TraceIndex& index, std::vector<CallOutcome>& outcomes) {
  const Trace& trace = index.trace();
  const DeviceCall* first_call = index.calls().data();
  using Key = std::tuple<NameId, std::optional<NameId>, std::optional<NameId>>;
  std::map<Key, std::pair<std::int64_t, Ns>> sums;
  for (const Event& event : trace.events) {
    if (trace.tracks[event.track].role != TrackRole::device || event.kind == EventKind::span) {
      continue;
    }
    Key key{event.name, std::nullopt, std::nullopt};
    if (const DeviceCall* call = index.launch_of(event)) {
      const Event& launch = trace.events[call->event];
      outcomes[call - first_call] = launch.end_ns >= event.end_ns
                                        ? CallOutcome::waited_for_its_work
                                        : CallOutcome::returned_before_its_work;
      key = {event.name, launch.name, op_name_of(trace, *call)};
    }
    auto& [count, time] = sums[key];
    ++count;
    time += event.end_ns - event.start_ns;
  }
  std::vector<Launch> launches;
  const auto name = [&](std::optional<NameId> id) { return id ? trace.names[*id] : ""; };
  for (const auto& [key, sum] : sums) {
    const auto& [kernel, call, op] = key;
    launches.push_back({name(kernel), name(call), name(op), sum.first, sum.second});
  }
  std::ranges::sort(launches, [](const Launch& a, const Launch& b) {
    return std::tie(b.device_ns, a.kernel, a.call, a.op) <
           std::tie(a.device_ns, b.kernel, b.call, b.op);
  });
  return launches;
}

MidStepSyncs mid_step_syncs(const TraceIndex& index, std::span<const CallOutcome> outcomes,
                            const Segments& busy, std::span<const Step> steps) {
  const Trace& trace = index.trace();
  const std::span<const DeviceCall> calls = index.calls();
  std::vector<EventIndex> launches;
  launches.reserve(calls.size());
  std::vector<const DeviceCall*> waits;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const DeviceCall& call = calls[i];
    const Event& event = trace.events[call.event];
    if (trace.tracks[event.track].role == TrackRole::background) continue;
    // A copy that blocks is a wait too, if it had to wait for earlier work.
    const bool blocks = event.category == Category::transfer &&
                        outcomes[i] == CallOutcome::waited_for_its_work &&
                        !clip(busy, event.start_ns - 1, event.start_ns).empty();
    if (event.category == Category::wait || blocks) waits.push_back(&call);
    if (outcomes[i] != CallOutcome::no_work) launches.push_back(call.event);
  }
  const auto start_of = [&](EventIndex event) { return trace.events[event].start_ns; };
  if (!waits.empty()) std::ranges::sort(launches, {}, start_of);

  MidStepSyncs syncs;
  std::map<std::pair<NameId, std::optional<NameId>>, Ns> costs;
  std::map<Ns, Ns> charged;  // keyed by the idle period's end: calls may share one
  for (const DeviceCall* call : waits) {
    const Event& wait = trace.events[call->event];
    auto step = std::ranges::upper_bound(steps, wait.start_ns, {}, &Step::start_ns);
    if (step == steps.begin()) continue;
    --step;
    const auto launch = std::ranges::lower_bound(launches, wait.end_ns, {}, start_of);
    if (launch == launches.end() || start_of(*launch) >= step->end_ns) continue;
    ++syncs.count;

    const auto next = std::ranges::upper_bound(busy, wait.end_ns, {}, &Segment::end_ns);
    if (next == busy.end() || next->start_ns <= wait.end_ns) continue;  // another stream is busy
    const Ns drained = next == busy.begin() ? step->start_ns : std::prev(next)->end_ns;
    const Ns idle = std::min(next->start_ns, step->end_ns) - std::max(drained, step->start_ns);
    Ns& already = charged[next->start_ns];
    const Ns cost = std::max<Ns>(std::min(idle - already, wait.end_ns - wait.start_ns), 0);
    already += cost;
    syncs.idle_ns += cost;
    costs[{wait.name, op_name_of(trace, *call)}] += cost;
  }
  if (!costs.empty()) {
    const auto [call, op] =
        std::ranges::max_element(costs, {}, [](const auto& cost) { return cost.second; })->first;
    syncs.call = trace.names[call];
    if (op) syncs.op = trace.names[*op];
  }
  return syncs;
}

}  // namespace

void diagnose_launches(const TraceIndex& index, const Segments& busy, std::span<const Step> steps,
                       DeviceDiagnosis& into) {
  std::vector<CallOutcome> outcomes(index.calls().size());
  into.launches = sum_launches(index, outcomes);
  into.syncs = mid_step_syncs(index, outcomes, busy, steps);
}

}  // namespace stepbench
