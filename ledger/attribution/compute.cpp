#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/result/gpu_peaks.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::attribution {
namespace {

// Larger than a CPU's share of most caches, and small enough to allocate inside a user's job.
constexpr std::int64_t probe_bytes = std::int64_t{64} << 20;

void add_gpu_peaks(double devices, const Result& result, Compute& compute) {
  const GpuPeaks* gpu = peaks_of_gpu(gpu_name(result));
  if (gpu == nullptr) return;
  for (PeakRate& peak : compute.peaks) {
    if (const auto rate = gpu->flops_per_second(*number_type_named(peak.type)))
      peak.flops_per_second = *rate * devices;
  }
  compute.peak_bytes_per_second = gpu->terabytes_per_second * 1e12 * devices;
  compute.peaks_from = gpu->source;
}

// Without a framework's word, ops of a heavy tracer may use every CPU, and spans their own threads.
int threads_for_ops(const Split& split, const Machine& machine) {
  const Trace& trace = split.places.trace();
  std::set<TrackId> declaring;
  for (const Mark& mark : trace.details.empty() ? trace.marks : std::vector<Mark>{}) {
    if (mark.kind == Mark::Kind::flops) declaring.insert(mark.track);
  }
  const auto cpus = static_cast<double>(std::max<std::int64_t>(machine.cpus, 1));
  const double threads =
      counter_named(trace, conventions::op_threads)
          .value_or(declaring.empty() ? cpus : static_cast<double>(declaring.size()));
  return static_cast<int>(std::clamp(threads, 1.0, cpus));
}

// Narrower types may run on units that the probe does not use, so their peak stays unknown.
void add_cpu_peaks(int threads, const Peaks& peaks, Compute& compute) {
  const double float32 = peaks.gflops(threads) * 1e9;
  for (PeakRate& peak : compute.peaks) {
    if (peak.type == name_of(NumberType::float32)) peak.flops_per_second = float32;
    if (peak.type == name_of(NumberType::float64)) peak.flops_per_second = float32 / 2;
  }
  compute.peak_bytes_per_second = peaks.bytes_per_second(threads, probe_bytes);
  compute.peaks_from = fmt::format("measured with {} thread{}", threads, threads == 1 ? "" : "s");
}

void add_peaks(const Split& split, const Measurement& measurement, const Result& result,
               Compute& compute) {
  const Trace& trace = split.places.trace();
  std::set<std::int32_t> used;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::kernel && multiplies_matrices(split.places.meaning(event).family))
      used.insert(trace.tracks[event.track].device);
  }
  const double devices = std::max(static_cast<double>(used.size()), 1.0);
  const GivenPeaks& given = measurement.given_peaks;
  if (result.device && result.device->kernels > 0) {
    add_gpu_peaks(devices, result, compute);
  } else if (result.machine && !result.gpu && measurement.peaks.gflops != nullptr &&
             !(given.tflops && given.gigabytes_per_second)) {
    add_cpu_peaks(threads_for_ops(split, *result.machine), measurement.peaks, compute);
  }
  if (given.gigabytes_per_second)
    compute.peak_bytes_per_second = *given.gigabytes_per_second * 1e9 * devices;
  if (!given.tflops) return;
  for (PeakRate& peak : compute.peaks) peak.flops_per_second = *given.tflops * 1e12 * devices;
  compute.peaks_from = "given";
}

void place_on_roofline(OpWork& op, const Compute& compute) {
  // Other ops do a few operations for each element, which no machine is short of.
  std::map<NumberType, double> flops;
  if (op.matrix) flops[*number_type_named(op.type)] = op.flops;
  op.bound = bound_of(flops, op.bytes, compute);
  if (op.bound.empty() || op.ns <= 0) return;
  op.share_of_peak = (op.bound == "compute" ? *time_at_peak_ns(flops, compute)
                                            : op.bytes / *compute.peak_bytes_per_second * 1e9) /
                     op.ns;
}

}  // namespace

std::optional<double> time_at_peak_ns(const std::map<NumberType, double>& flops,
                                      const Compute& compute) {
  double seconds = 0;
  for (const auto& [type, count] : flops) {
    const auto peak = std::ranges::find(compute.peaks, name_of(type), &PeakRate::type);
    if (peak == compute.peaks.end() || !peak->flops_per_second) return std::nullopt;
    seconds += count / *peak->flops_per_second;
  }
  return seconds * 1e9;
}

std::string bound_of(const std::map<NumberType, double>& flops, double bytes,
                     const Compute& compute) {
  const std::optional<double> compute_ns = time_at_peak_ns(flops, compute);
  if (!compute_ns || !compute.peak_bytes_per_second || bytes <= 0) return "";
  return *compute_ns >= bytes / *compute.peak_bytes_per_second * 1e9 ? "compute" : "memory";
}

void add_compute(const Split& split, const Measurement& measurement, Result& result) {
  const std::vector<WorkTotal>& totals = split.counts.totals;
  std::vector<double> host_ns(totals.size());
  for (const Share& share : split.shares) host_ns[share.work] += share.ns;
  Compute compute;
  double counted_ns = 0;
  double missing_ns = 0;
  std::map<NumberType, double> flops;
  for (WorkId id = 1; id < totals.size(); ++id) {
    const WorkTotal& total = totals[id];
    if (total.calls == 0) continue;
    const std::string& whole_name = split.places.trace().names[total.name];
    const std::string name =
        whole_name.starts_with("void ") ? short_kernel_name(whole_name) : whole_name;
    const double ns = total.device_ns > 0 ? total.device_ns / split.calls
                                          : std::max(host_ns[id], total.worker_ns / split.calls);
    if (!total.counted) {
      compute.uncounted.push_back({name, ns, total.matrix});
      missing_ns += total.matrix ? ns : 0;
      continue;
    }
    const OpWork& op = compute.ops.emplace_back(
        OpWork{name, std::string{name_of(total.type)}, total.matrix, total.calls / split.calls, ns,
               total.flops / split.calls, total.bytes / split.calls});
    compute.bytes += op.bytes;
    if (!op.matrix) continue;
    compute.flops = compute.flops.value_or(0) + op.flops;
    counted_ns += ns;
    flops[total.type] += op.flops;
  }
  const double step_ns = work_step_ns(result);
  keep_largest(compute.uncounted, &UncountedOp::ns, 200);
  const bool profiled = !result.source && !split.places.trace().costs.empty();
  if (profiled && compute.ops.empty() && !compute.uncounted.empty() &&
      compute.uncounted.front().ns > 0.1 * step_ns) {
    result.hints.push_back(fmt::format(
        "There are no FLOPs, since the profiler recorded no shapes to count for ops such as '{}'.",
        compute.uncounted.front().name));
  }
  if (compute.ops.empty() || (flops.empty() && missing_ns <= 0.01 * step_ns)) return;

  for (const auto& [type, count] : flops) compute.peaks.push_back({std::string{name_of(type)}});
  if (!flops.empty()) add_peaks(split, measurement, result, compute);
  compute.complete = missing_ns <= 0.01 * step_ns;
  const bool mostly_counted = compute.complete || counted_ns > missing_ns;
  if (compute.flops && mostly_counted) {
    compute.flops_per_second = *compute.flops / step_ns * 1e9;
    if (const auto least_ns = time_at_peak_ns(flops, compute)) compute.mfu = *least_ns / step_ns;
  }
  std::map<std::string, double> by_bound;
  for (OpWork& op : compute.ops) {
    place_on_roofline(op, compute);
    by_bound[op.bound] += op.ns;
  }
  if (mostly_counted)
    compute.bound = std::ranges::max_element(by_bound, {}, [](const auto& entry) {
                      return entry.second;
                    })->first;
  keep_largest(compute.ops, &OpWork::ns, 200);
  result.compute = std::move(compute);
}

}  // namespace stepbench::attribution
