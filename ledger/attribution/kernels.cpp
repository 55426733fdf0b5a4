#include <algorithm>
#include <map>

#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::attribution {
namespace {

bool broadcasts_buffers(const Places& places, EventIndex index) {
  const Trace& trace = places.trace();
  if (trace.events[index].category != Category::collective ||
      trace.names[trace.events[index].name].find("Broadcast") == std::string::npos)
    return false;
  return std::ranges::any_of(places.groups_of(places[places.place_of(index)]), [&](NameId group) {
    return trace.names[group] == "DistributedDataParallel.forward";
  });
}

}  // namespace

void add_kernels(const Split& split, Result& result) {
  const Places& places = split.places;
  const Trace& trace = places.trace();
  Kernels kernels;
  std::map<NameId, KernelTime> by_name;
  for (EventIndex index = 0; index < trace.events.size(); ++index) {
    const Event& event = trace.events[index];
    if (trace.tracks[event.track].role != TrackRole::device) continue;
    // Work belongs to the step that launched it, wherever it ran.
    const TraceIndex::Call* call = places.index().launch_of(event);
    if (step_at(places.steps(), (call != nullptr ? trace.events[call->event] : event).start_ns) ==
        nullptr)
      continue;
    const double ns = static_cast<double>(event.end_ns - event.start_ns) / split.calls;
    KernelTime& kernel = by_name[event.name];
    kernel.ns += ns;
    kernel.calls += 1 / split.calls;
    if (kernel.family.empty()) {
      kernel.family =
          name_of(event.kind != EventKind::kernel          ? Family::copy
                  : event.category == Category::collective ? Family::collective
                                                           : places.meaning(event).family);
    }
    if (broadcasts_buffers(places, index)) kernels.broadcast_ns += ns;
  }
  if (by_name.empty()) return;

  std::map<std::string, KernelTime> by_short_name;
  std::map<std::string, double> families;
  for (const auto& [id, kernel] : by_name) {
    const std::string name = short_kernel_name(trace.names[id]);
    KernelTime& sum =
        by_short_name.try_emplace(name, KernelTime{name, kernel.family}).first->second;
    sum.ns += kernel.ns;
    sum.calls += kernel.calls;
    families[kernel.family] += kernel.ns;
    const std::string letters = lower_case(name);
    if (any_match(rules::layout_transposes, letters)) kernels.layout_ns += kernel.ns;
    if (kernel.family == name_of(Family::gemm) && any_match(rules::plain_float32_gemms, letters))
      kernels.float32_gemm_ns += kernel.ns;
  }
  for (const auto& [name, ns] : families) kernels.families.push_back({name, ns});
  for (const auto& [name, kernel] : by_short_name) kernels.top.push_back(kernel);
  keep_largest(kernels.families, &NamedTime::ns, families.size());
  keep_largest(kernels.top, &KernelTime::ns, 50);
  result.kernels = std::move(kernels);
}

}  // namespace stepbench::attribution
