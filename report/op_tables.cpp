#include "stepbench/report/op_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

std::string times(double ratio) { return fmt::format("{:.2f}", ratio); }

class OpTableWriter {
 public:
  OpTableWriter(const Collected& collected, OpTableRoom room)
      : collected_{collected}, room_{room} {}

  OpTable hotspots() const {
    OpTable table{"hotspots", "Hot spots", {"op and function", "CPU/step", "share"}};
    for (const OpAnalysis* op : having(&OpAnalysis::hotspots)) {
      const auto& [samples, functions, kernels] = *op->hotspots;
      if (functions.empty() && kernels.empty()) continue;
      table.rows.push_back({op->name, "", format_count(samples) + " samples"});
      for (const HotFunction& function : first_parts(functions)) {
        // Shares of only a few samples would be noise.
        if (function.share < 0.01 || (samples < 10 && !function.library.empty())) break;
        table.rows.push_back(
            {"  " + function.name, "~" + time(function.self_ns), format_percent(function.share)});
      }
      for (const HotFunction& kernel : first_parts(kernels)) {
        table.rows.push_back({"  " + kernel.name, "on the device", format_percent(kernel.share)});
      }
    }
    explain(table, {"functions", "time in the kernel"});
    return table;
  }

  OpTable threading() const {
    OpTable table{"threading",
                  "Threading",
                  {"op and thread", "cores", "threads", "imbalance", "running", "spinning",
                   "blocked", "preempted"}};
    const auto add = [&](std::vector<std::string> row, const ThreadTime& spent) {
      for (const Ns part :
           {spent.running_ns, spent.spinning_ns, spent.blocked_ns, spent.preempted_ns}) {
        row.push_back(time(part));
      }
      table.rows.push_back(std::move(row));
    };
    for (const OpAnalysis* op : having(&OpAnalysis::threading)) {
      const OpThreading& use = *op->threading;
      add({op->name, times(use.cores), fmt::format("{:.1f}", use.threads),
           use.imbalance ? format_percent(*use.imbalance) : "–"},
          use.total);
      if (!use.imbalance) continue;
      for (const ThreadTime& thread : first_parts(use.by_thread)) {
        add({"  " + thread.name + (thread.id == 0 ? "" : " " + std::to_string(thread.id)), "", "",
             ""},
            thread);
      }
    }
    if (!table.rows.empty())
      table.notes.emplace_back("Times are for one step, summed over threads.");
    explain(table, {});
    return table;
  }

  OpTable uarch() const {
    OpTable table{
        "uarch",
        "Microarchitecture",
        {"op", "IPC", "cache misses", "branch misses", "front-end", "back-end", "vector"}};
    for (const OpAnalysis* op : having(&OpAnalysis::uarch)) {
      const OpUarch& core = *op->uarch;
      table.rows.push_back({op->name,
                            cell("instructions_per_cycle", core.instructions_per_cycle, times),
                            cell("cache_miss_rate", core.cache_miss_rate, format_percent),
                            cell("branch_miss_rate", core.branch_miss_rate, format_percent),
                            cell("front_end_stalls", core.front_end_stalls, format_percent),
                            cell("back_end_stalls", core.back_end_stalls, format_percent),
                            cell("vector_share", core.vector_share, format_percent)});
    }
    if (collected_.not_measured.contains("cycles")) table.rows.clear();
    explain(table, {"instructions_per_cycle", "cache_miss_rate", "branch_miss_rate",
                    "front_end_stalls", "back_end_stalls", "vector_share"});
    return table;
  }

  OpTable hpc() const {
    OpTable table{
        "hpc", "Roofline", {"op", "GFLOP/s", "bytes/s", "flop/byte", "bound", "roof", "of roof"}};
    for (const OpAnalysis* op : having(&OpAnalysis::hpc)) {
      const OpRoofline& line = *op->hpc;
      table.rows.push_back(
          {op->name, format_number(line.gflops), format_bytes(line.bytes_per_second),
           line.flops_per_byte ? format_number(*line.flops_per_byte) : "–", line.bound,
           line.bound == "compute" ? format_number(line.peak_gflops) + " GFLOP/s"
                                   : format_bytes(line.peak_bytes_per_second) + "/s",
           format_percent(line.share_of_roof)});
    }
    if (!table.rows.empty()) {
      table.notes.emplace_back(
          "The peak rates were measured on this machine, with each op's thread count and data "
          "size.");
    }
    explain(table, {});
    return table;
  }

  OpTable memory_access() const {
    OpTable table{
        "memory-access",
        "Memory access",
        {"op", "LLC misses/step", "page faults/step", "remote loads/step", "local memory"}};
    const auto rate = [&](double total) { return format_number(a_step(total)); };
    for (const OpAnalysis* op : having(&OpAnalysis::memory_access)) {
      const OpMemoryAccess& access = *op->memory_access;
      table.rows.push_back({op->name, cell("cache_misses", access.cache_misses, rate),
                            cell("page_faults", access.page_faults, rate),
                            cell("remote_loads", access.remote_loads, rate),
                            cell("local_memory_share", access.local_memory_share, format_percent)});
    }
    for (const auto& [node, bytes] : collected_.numa_node_bytes) {
      table.notes.push_back(
          fmt::format("NUMA node {} holds {}.", node, format_bytes(static_cast<double>(bytes))));
    }
    explain(table, {"cache_misses", "page_faults", "remote_loads", "local_memory_share"});
    return table;
  }

  OpTable memory() const {
    OpTable table{"memory",
                  "Allocations",
                  {"op", "calls/step", "bytes/step", "minus freed", "never freed", "peak"}};
    std::vector<const OpAnalysis*> ops;
    for (const OpAnalysis& op : collected_.ops) {
      if (op.memory && (op.memory->allocations > 0 || op.memory->net_bytes != 0))
        ops.push_back(&op);
    }
    std::ranges::stable_sort(ops, std::greater{},
                             [](const OpAnalysis* op) { return op->memory->bytes; });
    const auto bytes = [&](std::int64_t total) {
      return format_bytes(a_step(static_cast<double>(total)));
    };
    for (const OpAnalysis* op : std::span{ops}.first(std::min(ops.size(), room_.ops))) {
      const OpMemory& use = *op->memory;
      table.rows.push_back({op->name, format_number(a_step(static_cast<double>(use.allocations))),
                            bytes(use.bytes), bytes(use.net_bytes), bytes(use.retained_bytes),
                            format_bytes(static_cast<double>(use.peak_bytes))});
    }
    if (const auto& heap = collected_.heap) {
      table.notes.push_back(fmt::format(
          "With no profiler on, a step makes {} allocations, of {} in all. {}",
          format_number(heap->allocations_per_step), format_bytes(heap->bytes_per_step),
          !heap->growth_bytes_per_step ? "There were too few steps to tell whether the heap grows."
          : heap->growing
              ? "The heap grows by " + format_bytes(*heap->growth_bytes_per_step) + " a step."
              : "It does not grow steadily, but mmap and Python's small objects are not seen."));
    }
    explain(table, {});
    return table;
  }

 private:
  template <class Member>
  std::vector<const OpAnalysis*> having(Member member) const {
    std::vector<const OpAnalysis*> ops;
    for (const OpAnalysis& op : collected_.ops) {
      if (op.*member && ops.size() < room_.ops && op.share >= 0.001) ops.push_back(&op);
    }
    return ops;
  }

  template <class Part>
  std::span<const Part> first_parts(const std::vector<Part>& parts) const {
    return std::span{parts}.first(std::min(parts.size(), room_.parts));
  }

  double a_step(double total) const { return total / static_cast<double>(collected_.steps); }
  std::string time(Ns total) const { return format_duration(a_step(static_cast<double>(total))); }

  // A dash stands for a figure that has too few samples.
  template <class Format>
  std::string cell(const char* figure, std::optional<double> value, Format format) const {
    if (value) return format(*value);
    return collected_.not_measured.contains(figure) ? "not measured" : "–";
  }

  void explain(OpTable& table, std::vector<std::string> figures) const {
    figures.push_back(table.analysis);
    std::map<std::string, std::vector<std::string>> by_reason;
    for (std::string& figure : figures) {
      const auto reason = collected_.not_measured.find(figure);
      if (reason == collected_.not_measured.end()) continue;
      std::ranges::replace(figure, '_', ' ');
      by_reason[reason->second].push_back(figure);
    }
    if (collected_.tracing_causes_faults && table.analysis != "threading" && !table.rows.empty()) {
      table.notes.emplace_back(
          "Tracing caused page faults that do not occur in the measured steps.");
    }
    if (table.rows.empty() && table.notes.empty() && by_reason.empty())
      table.notes.emplace_back("None.");
    for (const auto& [reason, names] : by_reason) {
      table.notes.push_back(fmt::format("{}: not measured ({}).", join(names, ", "), reason));
    }
  }

  const Collected& collected_;
  OpTableRoom room_;
};

}  // namespace

std::vector<OpTable> op_tables(const Collected& collected, OpTableRoom room) {
  const OpTableWriter writer{collected, room};
  std::vector<OpTable> tables{writer.hotspots(), writer.threading(),     writer.uarch(),
                              writer.hpc(),      writer.memory_access(), writer.memory()};
  std::erase_if(tables, [&](const OpTable& table) {
    return std::ranges::count(collected.analyses, table.analysis) == 0;
  });
  return tables;
}

}  // namespace stepbench
