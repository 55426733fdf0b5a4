#pragma once

#include "stepbench/result/diagnosis.hpp"
#include "stepbench/result/imported.hpp"
#include "stepbench/result/json/field.hpp"

// The members of result.json that come from the analysis of a trace; see result_fields.hpp.
namespace stepbench::json {

void fields(Is<Gap> auto& x, auto&& field) {
  STEPBENCH_FIELD(kind);
  STEPBENCH_FIELD(step);
  STEPBENCH_FIELD(offset_ns);
  STEPBENCH_FIELD(duration_ns);
  STEPBENCH_FIELD(before);
  STEPBENCH_FIELD(after);
  STEPBENCH_FIELD(within);
}

void fields(Is<Launch> auto& x, auto&& field) {
  STEPBENCH_FIELD(kernel);
  STEPBENCH_FIELD(call);
  STEPBENCH_FIELD(op);
  STEPBENCH_FIELD(count);
  STEPBENCH_FIELD(device_ns);
}

void fields(Is<DeviceUse> auto& x, auto&& field) {
  STEPBENCH_FIELD(device);
  STEPBENCH_FIELD(kernels);
  STEPBENCH_FIELD(copies);
  STEPBENCH_FIELD(memsets);
  STEPBENCH_FIELD(busy_ns);
}

void fields(Is<IdleCause> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(category);
  STEPBENCH_FIELD(idle_ns);
}

void fields(Is<MidStepSyncs> auto& x, auto&& field) {
  STEPBENCH_FIELD(count);
  STEPBENCH_FIELD(idle_ns);
  STEPBENCH_FIELD(call);
  STEPBENCH_FIELD(op);
}

void fields(Is<DeviceDiagnosis> auto& x, auto&& field) {
  STEPBENCH_FIELD(devices);
  STEPBENCH_FIELD(idle_ns);
  STEPBENCH_FIELD(idle_causes);
  STEPBENCH_FIELD(kernels);
  STEPBENCH_FIELD(median_kernel_ns);
  STEPBENCH_FIELD(copy_ns);
  STEPBENCH_FIELD(syncs);
  STEPBENCH_FIELD(launches);
}

void fields(Is<Repair> auto& x, auto&& field) {
  STEPBENCH_FIELD(kind);
  STEPBENCH_FIELD(message);
  STEPBENCH_FIELD(byte);
  STEPBENCH_FIELD(line);
}

void fields(Is<RepeatingRange> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(count);
  STEPBENCH_FIELD(total_ns);
}

void fields(Is<LeftOutStep> auto& x, auto&& field) {
  STEPBENCH_FIELD(index);
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(reason);
}

void fields(Is<Imported> auto& x, auto&& field) {
  STEPBENCH_FIELD(path);
  STEPBENCH_FIELD(format);
  STEPBENCH_FIELD(bytes);
  STEPBENCH_FIELD(rank);
  STEPBENCH_FIELD(world_size);
  STEPBENCH_FIELD(steps_from);
  STEPBENCH_FIELD(step_names);
  STEPBENCH_FIELD(left_out);
  STEPBENCH_FIELD(suggested_steps);
  STEPBENCH_FIELD(outside_timeline_ns);
  STEPBENCH_FIELD(repairs);
}

void fields(Is<RankInStep> auto& x, auto&& field) {
  STEPBENCH_FIELD(rank);
  STEPBENCH_FIELD(wall_ns);
  STEPBENCH_FIELD(collective_ns);
  STEPBENCH_FIELD(waiting_ns);
}

void fields(Is<Straggler> auto& x, auto&& field) {
  STEPBENCH_FIELD(step);
  STEPBENCH_FIELD(rank);
  STEPBENCH_FIELD(excess_ns);
  STEPBENCH_FIELD(cause);
  STEPBENCH_FIELD(cause_ns);
  STEPBENCH_FIELD(ranks);
}

}  // namespace stepbench::json
