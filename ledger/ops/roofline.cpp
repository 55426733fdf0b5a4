#include <algorithm>
#include <bit>
#include <cmath>

#include "stepbench/ledger/ops/analyses.hpp"

// Williams, Waterman and Patterson, "Roofline" (2009), with a memory roof for each op's own size:
// data that fits in a cache moves many times faster than main memory allows.
namespace stepbench::collect {
namespace {

constexpr double smallest_working_set = 16 << 10;
constexpr double largest_working_set = 512 << 20;

class Roofs {
 public:
  explicit Roofs(const Peaks& peaks) : peaks_{peaks} {}

  void place(OpRoofline& op) {
    const int threads = static_cast<int>(op.threads);
    double& gflops = gflops_[threads];
    if (gflops == 0) gflops = peaks_.gflops(threads);
    double& bandwidth = bandwidths_[{threads, op.working_set_bytes}];
    if (bandwidth == 0) bandwidth = peaks_.bytes_per_second(threads, op.working_set_bytes);
    op.peak_gflops = gflops;
    op.peak_bytes_per_second = bandwidth;
    const double of_compute = op.gflops / gflops;
    const double of_memory = op.bytes_per_second / bandwidth;
    op.bound = of_compute >= of_memory ? "compute" : "memory";
    op.share_of_roof = std::max(of_compute, of_memory);
  }

 private:
  Peaks peaks_;
  std::map<int, double> gflops_;
  std::map<std::pair<int, std::int64_t>, double> bandwidths_;
};

// The mean number of cores at work for the op and for those nested inside it.
double cores_within(const OpTimeline& timeline, OpId outer, const Collected& collected) {
  const Segments& whole = timeline.whole_calls(outer);
  const Ns whole_ns = total_ns(whole);
  const bool nests = 20 * collected.ops[outer].wall_ns < 19 * whole_ns;
  double busy_ns = 0;
  for (OpId id = 0; id < collected.ops.size(); ++id) {
    const auto& threading = collected.ops[id].threading;
    if (!threading || (id != outer && !nests)) continue;
    busy_ns += threading->cores * static_cast<double>(shared_ns(whole, timeline.calls(id)));
  }
  return busy_ns / static_cast<double>(whole_ns);
}

}  // namespace

void add_roofline(const OpTimeline& timeline, const Trace& trace, std::int64_t cpus,
                  const Peaks& peaks, Collected& collected) {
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

  Roofs roofs{peaks};
  bool any = false;
  for (OpId id = 0; id < sums.size(); ++id) {
    OpAnalysis& op = collected.ops[id];
    OpRoofline& line = sums[id];
    // Use the whole call's time, since the ops nested in a span may do its declared work.
    const auto time_ns = static_cast<double>(total_ns(timeline.whole_calls(id)));
    if (line.flops + line.bytes == 0 || time_ns == 0) continue;
    line.gflops = line.flops / time_ns;
    line.bytes_per_second = line.bytes / time_ns * 1e9;
    if (line.bytes > 0) line.flops_per_byte = line.flops / line.bytes;
    const double cores = cores_within(timeline, id, collected);
    line.threads = std::clamp<std::int64_t>(std::llround(std::ceil(cores - 0.25)), 1, cpus);
    // The working set is the size of a call, weighted by bytes where calls differ. It is halved,
    // because an op that works in place reads and writes each byte.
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
