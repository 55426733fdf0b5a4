#include <algorithm>
#include <cmath>
#include <map>

#include "stepbench/ledger/ops/analyses.hpp"
#include "stepbench/trace/names.hpp"

namespace stepbench::collect {
namespace {

constexpr std::size_t most_functions = 20;
constexpr std::size_t most_stacks = 3000;

using StackCounts = std::map<std::pair<OpId, StackId>, std::int64_t>;

// Some CPU time gets no samples: that of threads that end within one period, and, without
// privileges, that in the kernel. It is listed as one entry.
void add_unsampled(OpAnalysis& op, const Activity& activity) {
  if (!op.threading) return;
  const Ns running_ns = op.threading->total.running_ns;
  const double due = static_cast<double>(running_ns) / static_cast<double>(activity.period_ns);
  const auto taken = static_cast<double>(op.hotspots->samples);
  if (due - taken < std::max(0.1 * due, 4 * std::sqrt(due))) return;
  for (HotFunction& function : op.hotspots->functions) function.share *= taken / due;
  op.hotspots->functions.push_back(
      {activity.kernel_sampled ? "(not sampled: short-lived threads)"
                               : "(not sampled: the kernel, or short-lived threads)",
       "", running_ns - op.hotspots->samples * activity.period_ns, 1 - taken / due});
}

void add_functions(const StackCounts& counts, const StackTable& table, const Activity& activity,
                   Collected& collected) {
  std::map<std::pair<OpId, FrameId>, std::int64_t> leaves;
  for (const auto& [key, count] : counts) {
    leaves[{key.first, table.frames_of(key.second).front()}] += count;
    collected.ops[key.first].hotspots->samples += count;
  }
  for (const auto& [key, count] : leaves) {
    OpHotspots& hot = *collected.ops[key.first].hotspots;
    const Frame function = table.frame(key.second);
    hot.functions.push_back({std::string{function.name}, std::string{function.file},
                             count * activity.period_ns,
                             static_cast<double>(count) / static_cast<double>(hot.samples)});
  }
  for (OpAnalysis& op : collected.ops) {
    add_unsampled(op, activity);
    std::vector<HotFunction>& functions = op.hotspots->functions;
    std::ranges::stable_sort(functions, std::greater{}, &HotFunction::self_ns);
    functions.resize(std::min(functions.size(), most_functions));
  }
}

void add_stacks(const StackCounts& counts, const StackTable& table, Collected& collected) {
  std::map<std::vector<std::string_view>, std::int64_t> folded;
  for (const auto& [key, count] : counts) {
    std::vector<std::string_view> names;
    for (const FrameId frame : table.frames_of(key.second))
      names.push_back(table.frame(frame).name);
    names.emplace_back(collected.ops[key.first].name);
    std::ranges::reverse(names);
    folded[names] += count;
  }
  // Shorten the rarest stacks to their op and their innermost function, so that both keep their
  // totals.
  std::vector<std::pair<std::vector<std::string_view>, std::int64_t>> stacks{folded.begin(),
                                                                             folded.end()};
  std::ranges::stable_sort(stacks, std::greater{}, [](const auto& stack) { return stack.second; });
  for (std::size_t i = most_stacks; i < stacks.size(); ++i) {
    const auto& [names, count] = stacks[i];
    folded.erase(names);
    folded[{names.front(), "(rare stacks)", names.back()}] += count;
  }
  Names frames;
  for (const auto& [names, count] : folded) {
    FoldedStack& stack = collected.stacks.emplace_back(FoldedStack{.samples = count});
    for (const std::string_view name : names) stack.frames.push_back(frames.intern(name));
  }
  for (NameId id = 0; id < frames.size(); ++id) collected.frames.push_back(frames[id]);
}

}  // namespace

void add_hotspots(const OpTimeline& timeline, const Activity& activity, Collected& collected) {
  StackCounts counts;
  for (const Activity::Sample& sample : activity.samples) {
    if (const auto op = timeline.op_at(sample.thread, sample.time_ns))
      ++counts[{*op, sample.stack}];
  }
  for (OpAnalysis& op : collected.ops) op.hotspots.emplace();
  add_functions(counts, timeline.trace().stacks, activity, collected);
  add_stacks(counts, timeline.trace().stacks, collected);
  if (!activity.no_symbols.empty()) collected.not_measured["functions"] = activity.no_symbols;
  if (!activity.kernel_sampled) {
    collected.not_measured["time in the kernel"] =
        "sampling it needs perf_event_paranoid of 1 or less";
  }
}

}  // namespace stepbench::collect
