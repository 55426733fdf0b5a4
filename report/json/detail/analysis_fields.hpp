#pragma once

#include <concepts>
#include <type_traits>

#include "stepbench/harness/analysis/diagnosis.hpp"
#include "stepbench/harness/analysis/imported.hpp"

// The members of result.json that come from the analysis of a trace; see result_fields.hpp.
namespace stepbench::json {

template <class T, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

void fields(MaybeConst<Gap> auto& x, auto&& field) {
  field("kind", x.kind);
  field("step", x.step);
  field("offset_ns", x.offset_ns);
  field("duration_ns", x.duration_ns);
  field("before", x.before);
  field("after", x.after);
  field("within", x.within);
}

void fields(MaybeConst<Launch> auto& x, auto&& field) {
  field("kernel", x.kernel);
  field("call", x.call);
  field("op", x.op);
  field("count", x.count);
  field("device_ns", x.device_ns);
}

void fields(MaybeConst<DeviceUse> auto& x, auto&& field) {
  field("device", x.device);
  field("kernels", x.kernels);
  field("copies", x.copies);
  field("memsets", x.memsets);
  field("busy_ns", x.busy_ns);
}

void fields(MaybeConst<IdleCause> auto& x, auto&& field) {
  field("name", x.name);
  field("category", x.category);
  field("idle_ns", x.idle_ns);
}

void fields(MaybeConst<MidStepSyncs> auto& x, auto&& field) {
  field("count", x.count);
  field("idle_ns", x.idle_ns);
  field("call", x.call);
  field("op", x.op);
}

void fields(MaybeConst<DeviceDiagnosis> auto& x, auto&& field) {
  field("devices", x.devices);
  field("idle_ns", x.idle_ns);
  field("idle_causes", x.idle_causes);
  field("kernels", x.kernels);
  field("median_kernel_ns", x.median_kernel_ns);
  field("copy_ns", x.copy_ns);
  field("syncs", x.syncs);
  field("launches", x.launches);
}

void fields(MaybeConst<Repair> auto& x, auto&& field) {
  field("kind", x.kind);
  field("message", x.message);
  field("byte", x.byte);
  field("line", x.line);
}

void fields(MaybeConst<RepeatingRange> auto& x, auto&& field) {
  field("name", x.name);
  field("count", x.count);
  field("total_ns", x.total_ns);
}

void fields(MaybeConst<LeftOutStep> auto& x, auto&& field) {
  field("index", x.index);
  field("name", x.name);
  field("reason", x.reason);
}

void fields(MaybeConst<Imported> auto& x, auto&& field) {
  field("path", x.path);
  field("format", x.format);
  field("bytes", x.bytes);
  field("rank", x.rank);
  field("world_size", x.world_size);
  field("steps_from", x.steps_from);
  field("step_names", x.step_names);
  field("left_out", x.left_out);
  field("suggested_steps", x.suggested_steps);
  field("outside_timeline_ns", x.outside_timeline_ns);
  field("repairs", x.repairs);
}

void fields(MaybeConst<RankInStep> auto& x, auto&& field) {
  field("rank", x.rank);
  field("wall_ns", x.wall_ns);
  field("collective_ns", x.collective_ns);
  field("waiting_ns", x.waiting_ns);
}

void fields(MaybeConst<Straggler> auto& x, auto&& field) {
  field("step", x.step);
  field("rank", x.rank);
  field("excess_ns", x.excess_ns);
  field("cause", x.cause);
  field("cause_ns", x.cause_ns);
  field("ranks", x.ranks);
}

}  // namespace stepbench::json
