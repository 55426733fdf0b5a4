#include "stepbench/findings/op_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

using Verdict = std::optional<Finding>;

// `rule(op, its time in one step)` sees each op that is a twentieth of the step or more.
template <class Rule>
Verdict worst_op(const Result& result, Rule rule) {
  Verdict worst;
  if (!result.collected) return worst;
  for (const OpAnalysis& op : result.collected->ops) {
    if (op.share < 0.05) break;
    Verdict found =
        rule(op, static_cast<double>(op.wall_ns) / static_cast<double>(result.collected->steps));
    if (found && (!worst || found->stake_ns > worst->stake_ns)) worst = std::move(found);
  }
  return worst;
}

double part_of(Ns part, Ns whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<Ns>(whole, 1));
}

double cpus_of(const Result& result) { return result.machine ? usable_cpus(*result.machine) : 1; }

// A range that waits for other ops sees their threads, and has none of its own to judge.
bool shares_work_out(const OpAnalysis& op) {
  return op.threading && op.category != Category::wait && op.category != Category::framework;
}

constexpr double uneven = 0.3;

}  // namespace

Verdict hot_function(const Result& result) {
  return worst_op(result, [](const OpAnalysis& op, double step_ns) -> Verdict {
    if (!op.hotspots || op.hotspots->samples < 50) return {};
    const HotFunction& top = op.hotspots->functions.front();
    if (top.share * op.share < 0.25 || top.library.empty()) return {};
    const bool named = !top.name.starts_with('[');
    const char* remedy =
        named ? "Speed that up or call it less. The flame graph shows its callers."
        : top.name == "[kernel]"
            ? "Look for page faults (--collect memory-access) and system calls."
        : top.name == "[generated code]"
            ? "Have its compiler write a perf map to name it; for oneDNN, set ONEDNN_JIT_PROFILE=2."
            : "That code has no symbols. Install its debug file, or use an unstripped build.";
    return Finding{"hot_function",
                   fmt::format("{} of the CPU time of {} is in {}.", format_percent(top.share),
                               op.name, named ? top.name + " (" + top.library + ")" : top.name),
                   remedy, step_ns * top.share};
  });
}

Verdict lock_contention(const Result& result) {
  return worst_op(result, [&](const OpAnalysis& op, double step_ns) -> Verdict {
    if (!shares_work_out(op)) return {};
    const auto& [cores, threads, imbalance, busy, blocked, total, by_thread] = *op.threading;
    const double possible = std::min(threads, cpus_of(result));
    // While threads queue for a lock, one of them always runs. Threads that sleep leave gaps.
    if (!imbalance || *imbalance >= uneven || blocked < 0.15 || busy < 0.75 ||
        cores > 0.7 * possible) {
      return {};
    }
    return Finding{
        "lock_contention",
        fmt::format("The {:.1f} threads of {} take turns: they do like amounts of work, "
                    "are blocked {} of the time, and use {:.2f} cores.",
                    threads, op.name, format_percent(blocked), cores),
        "Look for a lock that they share, such as the GIL, and hold it for less, or give "
        "each thread data of its own.",
        step_ns * (1 - cores / possible)};
  });
}

Verdict oversubscribed(const Result& result) {
  return worst_op(result, [&](const OpAnalysis& op, double step_ns) -> Verdict {
    if (!shares_work_out(op) || op.threading->threads < 1.25 * cpus_of(result) + 0.5) return {};
    const ThreadTime& total = op.threading->total;
    const double queued = part_of(total.preempted_ns, total.preempted_ns + total.running_ns);
    if (queued < 0.1) return {};
    return Finding{
        "oversubscribed",
        fmt::format("{} runs {:.1f} threads on {:g} CPUs, so they wait for a CPU {} of "
                    "the time that they want one.",
                    op.name, op.threading->threads, cpus_of(result), format_percent(queued)),
        "Give the pool no more threads than there are CPUs, with --threads, OMP_NUM_THREADS or the "
        "framework's own setting. Mind pools inside pools.",
        step_ns * std::max(1 - op.threading->cores / cpus_of(result), 0.0)};
  });
}

Verdict thread_imbalance(const Result& result) {
  return worst_op(result, [&](const OpAnalysis& op, double step_ns) -> Verdict {
    if (!shares_work_out(op) || op.threading->imbalance.value_or(0) < uneven ||
        op.threading->cores > 0.8 * cpus_of(result) || op.name == outside_ops) {
      return {};
    }
    const double imbalance = *op.threading->imbalance;
    return Finding{"thread_imbalance",
                   fmt::format("In a call of {}, the busiest of {:.1f} threads works {} more than "
                               "their mean.",
                               op.name, op.threading->threads, format_percent(imbalance)),
                   "Split the work into smaller or more even parts, or run it on one thread.",
                   step_ns * imbalance / (1 + imbalance)};
  });
}

Verdict spinning(const Result& result) {
  if (!result.collected) return {};
  ThreadTime sum;
  for (const OpAnalysis& op : result.collected->ops) {
    if (!op.threading) continue;
    sum.running_ns += op.threading->total.running_ns;
    sum.spinning_ns += op.threading->total.spinning_ns;
  }
  const double share = part_of(sum.spinning_ns, sum.running_ns);
  if (share < 0.2) return {};
  return Finding{
      "spinning",
      fmt::format("{} of the CPU time is a thread pool spinning while it waits for work.",
                  format_percent(share)),
      "That costs the step nothing if the cores are free. If others need them, use fewer "
      "threads or OMP_WAIT_POLICY=passive."};
}

Verdict below_roof(const Result& result) {
  if (result.collected && result.collected->tracing_causes_faults) return {};
  return worst_op(result, [](const OpAnalysis& op, double step_ns) -> Verdict {
    if (!op.hpc || op.share < 0.15) return {};
    const OpRoofline& line = *op.hpc;
    const bool memory = line.bound == "memory";
    if (line.share_of_roof < 0.25) {
      return Finding{
          "below_roof",
          fmt::format("{} reaches {} of this machine's {} roof.", op.name,
                      format_percent(line.share_of_roof), line.bound),
          std::string{"Neither arithmetic nor bandwidth limits it yet. Try larger calls, or see "} +
              (op.hotspots ? "its hot spots." : "what it does with --collect hotspots."),
          step_ns * (1 - line.share_of_roof)};
    }
    if (!memory) return {};
    return Finding{
        "memory_bound",
        fmt::format("{} is memory-bound: it moves {}/s, {} of this machine's peak.", op.name,
                    format_bytes(line.bytes_per_second), format_percent(line.share_of_roof)),
        "Move fewer bytes: fuse it with its neighbours, or use a narrower type.",
        step_ns * std::max(1 - line.share_of_roof, 0.0)};
  });
}

Verdict page_faults(const Result& result) {
  constexpr double least_fault_ns = 250;
  return worst_op(result, [&](const OpAnalysis& op, double step_ns) -> Verdict {
    if (!op.memory_access || result.collected->tracing_causes_faults) return {};
    const double faults =
        op.memory_access->page_faults.value_or(0) / static_cast<double>(result.collected->steps);
    if (faults * least_fault_ns < 0.03 * step_ns) return {};
    return Finding{
        "page_faults",
        fmt::format("{} takes {} page faults a step.", op.name, format_number(faults)),
        "It touches fresh memory each time. Reuse its buffers, or have malloc keep them: "
        "MALLOC_MMAP_THRESHOLD_ and MALLOC_TRIM_THRESHOLD_.",
        std::min(faults * least_fault_ns, step_ns)};
  });
}

Verdict remote_memory(const Result& result) {
  return worst_op(result, [](const OpAnalysis& op, double) -> Verdict {
    if (!op.memory_access || op.memory_access->local_memory_share.value_or(1) > 0.6) return {};
    return Finding{"remote_memory",
                   fmt::format("Only {} of the process's memory is on the NUMA node that runs {}.",
                               format_percent(*op.memory_access->local_memory_share), op.name),
                   "Keep both on one node: numactl --cpunodebind=0 --membind=0."};
  });
}

Verdict memory_leak(const Result& result) {
  if (!result.collected || !result.collected->heap || !result.collected->heap->growing) return {};
  const Collected& collected = *result.collected;
  const double growth = *collected.heap->growth_bytes_per_step;
  std::string message = fmt::format("The heap grows by {} a step, throughout {} steps.",
                                    format_bytes(growth), collected.heap->steps);
  const auto retained = [&](const OpAnalysis& op) {
    return op.memory ? part_of(op.memory->retained_bytes, collected.steps) : 0;
  };
  const auto worst = std::ranges::max_element(collected.ops, {}, retained);
  // An op that keeps far more than the heap grows holds a profiler's events, or its latest result.
  if (worst != collected.ops.end() && retained(*worst) > growth / 3 &&
      retained(*worst) < growth * 3) {
    message += fmt::format(" {} allocates {} a step that nothing frees.", worst->name,
                           format_bytes(retained(*worst)));
  }
  return Finding{"memory_leak", message,
                 "Look for a list or a cache that keeps each step's results. If it is bounded, a "
                 "longer --warmup lets it fill first."};
}

Verdict reorders(const Result& result) {
  const auto op = std::ranges::find(result.ops, "reorder", &Op::name);
  if (op == result.ops.end() || op->category != Category::transfer) return {};
  const double share = part_of(op->self_ns, total_ns(result.ledger_ns));
  if (share < 0.01) return {};
  return Finding{
      "reorders",
      fmt::format("oneDNN spends {} of the step converting between memory layouts, in {} "
                  "reorders a step.",
                  format_percent(share),
                  format_number(per_step(result, static_cast<double>(op->count)))),
      "Keep tensors in the layout that it computes in: memory_format=torch.channels_last, "
      "or NHWC. For inference, freeze the model so that weights are converted once.",
      per_step(result, static_cast<double>(op->self_ns))};
}

}  // namespace stepbench::rules
