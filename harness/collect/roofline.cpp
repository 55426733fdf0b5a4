#include <algorithm>
#include <bit>
#include <cmath>

#include "stepbench/harness/collect/detail/analyses.hpp"
#include "stepbench/harness/collect/detail/peaks.hpp"

// Williams, Waterman and Patterson, "Roofline" (2009), with a memory roof for each op's own size:
// data that fits in a cache moves many times faster than main memory allows.
namespace stepbench::collect {
namespace {

constexpr double smallest_working_set = 16 << 10;
constexpr double largest_working_set = 512 << 20;

class Roofs {
 public:
  void place(OpRoofline& op) {
    const int threads = static_cast<int>(op.threads);
    double& gflops = gflops_[threads];
    if (gflops == 0) gflops = measure_peak_gflops(threads);
    double& bandwidth = bandwidths_[{threads, op.working_set_bytes}];
    if (bandwidth == 0) bandwidth = measure_peak_bytes_per_second(threads, op.working_set_bytes);
    op.peak_gflops = gflops;
    op.peak_bytes_per_second = bandwidth;
    const double of_compute = op.gflops / gflops;
    const double of_memory = op.bytes_per_second / bandwidth;
    op.bound = of_compute >= of_memory ? "compute" : "memory";
    op.share_of_roof = std::max(of_compute, of_memory);
  }

 private:
  std::map<int, double> gflops_;
  std::map<std::pair<int, std::int64_t>, double> bandwidths_;
};

}  // namespace

void add_roofline(const OpTimeline& timeline, const Trace& trace, std::int64_t cpus,
                  Collected& collected) {
  std::vector<OpRoofline> sums(collected.ops.size());
  std::vector<double> squared_bytes(collected.ops.size());
  for (const Mark& mark : trace.marks) {
    if (mark.kind != Mark::Kind::flops && mark.kind != Mark::Kind::bytes) continue;
    const auto op = timeline.op_at(trace.tracks[mark.track].id, mark.time_ns);
    if (!op || mark.amount <= 0) continue;
    const auto amount = static_cast<double>(mark.amount);
    (mark.kind == Mark::Kind::flops ? sums[*op].flops : sums[*op].bytes) += amount;
    if (mark.kind == Mark::Kind::bytes) squared_bytes[*op] += amount * amount;
  }

  Roofs roofs;
  bool any = false;
  for (OpId id = 0; id < sums.size(); ++id) {
    OpAnalysis& op = collected.ops[id];
    OpRoofline& line = sums[id];
    if (line.flops + line.bytes == 0 || op.wall_ns == 0) continue;
    line.gflops = line.flops / static_cast<double>(op.wall_ns);
    line.bytes_per_second = line.bytes / static_cast<double>(op.wall_ns) * 1e9;
    if (line.bytes > 0) line.flops_per_byte = line.flops / line.bytes;
    if (op.threading) {
      line.threads =
          std::clamp<std::int64_t>(std::llround(std::ceil(op.threading->cores - 0.25)), 1, cpus);
    }
    // Where calls differ, the size of the one that a byte typically belongs to. An op that works in
    // place moves each byte twice, so its data may take only half that room.
    const double size = squared_bytes[id] / std::max(line.bytes, 1.0) / 2;
    line.working_set_bytes = static_cast<std::int64_t>(std::bit_floor(
        static_cast<std::uint64_t>(std::clamp(size, smallest_working_set, largest_working_set))));
    roofs.place(line);
    op.hpc = line;
    any = true;
  }
  if (!any) {
    collected.not_measured["hpc"] = "no op's size is known; call declare_work inside its span";
  }
}

}  // namespace stepbench::collect
