#include "stepbench/ledger/ops/analyses.hpp"

namespace stepbench::collect {
namespace {

// With fewer ticks than this in its denominator, a ratio would be off by a fifth or more.
constexpr std::int64_t least_ticks = 100;

class CounterTable {
 public:
  CounterTable(const OpTimeline& timeline, const Activity& activity, Collected& collected)
      : activity_{activity}, collected_{collected} {
    for (const auto& [counter, log] : activity.counters) {
      std::vector<std::int64_t>& ticks = ticks_[counter];
      ticks.resize(collected.ops.size());
      for (const Activity::Tick& tick : log.ticks) {
        if (const auto op = timeline.op_at(tick.thread, tick.time_ns)) ++ticks[*op];
      }
    }
  }

  // Where the counter was refused, notes why under `figure`.
  std::optional<double> count(const char* figure, Counter counter, OpId op) {
    const Activity::Ticks& log = activity_.counters.at(counter);
    if (log.refused.empty()) return static_cast<double>(ticks_[counter][op]) * log.weight;
    collected_.not_measured.try_emplace(figure, log.refused);
    return std::nullopt;
  }

  std::optional<double> ratio(const char* figure, Counter part,
                              std::initializer_list<Counter> whole, OpId op) {
    std::optional<double> above = count(figure, part, op);
    double below = 0;
    std::int64_t ticks = 0;
    for (const Counter counter : whole) {
      const auto value = count(figure, counter, op);
      if (!value) return std::nullopt;
      below += *value;
      ticks += ticks_[counter][op];
    }
    return above && ticks >= least_ticks ? std::optional{*above / below} : std::nullopt;
  }

 private:
  const Activity& activity_;
  Collected& collected_;
  std::map<Counter, std::vector<std::int64_t>> ticks_;
};

void add_numa(const OpTimeline& timeline, const Activity& activity, Collected& collected) {
  double total = 0;
  for (const auto& [node, bytes] : activity.node_bytes) {
    collected.numa_node_bytes[std::to_string(node)] = bytes;
    total += static_cast<double>(bytes);
  }
  if (total == 0) {
    collected.not_measured["local_memory_share"] = "the kernel gives no /proc/PID/numa_maps";
    return;
  }
  std::vector<double> samples(collected.ops.size());
  for (const Activity::Sample& sample : activity.samples) {
    const auto op = timeline.op_at(sample.thread, sample.time_ns);
    if (!op) continue;
    const auto local = activity.node_bytes.find(sample.node);
    const double share =
        local == activity.node_bytes.end() ? 0 : static_cast<double>(local->second) / total;
    std::optional<double>& mean = collected.ops[*op].memory_access->local_memory_share;
    mean = mean.value_or(0) + (share - mean.value_or(0)) / ++samples[*op];
  }
}

}  // namespace

void add_uarch(const OpTimeline& timeline, const Activity& activity, Collected& collected) {
  using enum Counter;
  CounterTable table{timeline, activity, collected};
  for (OpId op = 0; op < collected.ops.size(); ++op) {
    collected.ops[op].uarch = {
        table.count("cycles", cycles, op),
        table.count("instructions", instructions, op),
        table.ratio("instructions_per_cycle", instructions, {cycles}, op),
        table.ratio("cache_miss_rate", cache_misses, {cache_references}, op),
        table.ratio("branch_miss_rate", branch_misses, {branches}, op),
        table.ratio("front_end_stalls", front_end_stalls, {cycles}, op),
        table.ratio("back_end_stalls", back_end_stalls, {cycles}, op),
        table.ratio("vector_share", vector_arithmetic, {vector_arithmetic, scalar_arithmetic}, op)};
  }
}

void add_memory_access(const OpTimeline& timeline, const Activity& activity, Collected& collected) {
  CounterTable table{timeline, activity, collected};
  for (OpId op = 0; op < collected.ops.size(); ++op) {
    collected.ops[op].memory_access = {table.count("cache_misses", Counter::cache_misses, op),
                                       table.count("page_faults", Counter::page_faults, op),
                                       table.count("remote_loads", Counter::remote_loads, op)};
  }
  add_numa(timeline, activity, collected);
}

}  // namespace stepbench::collect
