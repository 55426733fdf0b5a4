#include <algorithm>
#include <unordered_map>

#include "stepbench/ledger/ops/analyses.hpp"

namespace stepbench::collect {

void add_memory(const OpTimeline& timeline, const Trace& trace, Collected& collected) {
  struct Block {
    OpId op;
    std::int64_t bytes;
  };
  struct Call {
    std::size_t number = 0;
    std::int64_t net_bytes = 0;
  };
  std::unordered_map<const void*, Block> live;
  std::vector<Call> calls(collected.ops.size());
  for (OpAnalysis& op : collected.ops) op.memory.emplace();

  for (const Mark& mark : trace.marks) {
    if (mark.kind != Mark::Kind::allocation && mark.kind != Mark::Kind::release) continue;
    std::int64_t change = mark.amount;
    if (mark.kind == Mark::Kind::release) {
      // For a block allocated before the pass, we know only the size that the allocator reports.
      const auto block = live.extract(mark.block);
      change = block ? -block.mapped().bytes : -change;
    }
    const auto op = timeline.op_at(trace.tracks[mark.track].id, mark.time_ns);
    if (!op) continue;
    OpMemory& memory = *collected.ops[*op].memory;
    if (mark.kind == Mark::Kind::allocation) {
      live[mark.block] = {*op, change};
      ++memory.allocations;
      memory.bytes += change;
    }
    memory.net_bytes += change;
    Call& call = calls[*op];
    const std::size_t number = timeline.call_at(*op, mark.time_ns);
    call = {number, change + (number == call.number ? call.net_bytes : 0)};
    memory.peak_bytes = std::max(memory.peak_bytes, call.net_bytes);
  }
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): sums have no order
  for (const auto& [address, block] : live) {
    collected.ops[block.op].memory->retained_bytes += block.bytes;
  }
}

}  // namespace stepbench::collect
