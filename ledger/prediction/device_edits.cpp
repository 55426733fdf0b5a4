// The edits that change how the host drives a device.

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/ledger/prediction/edits.hpp"
#include "stepbench/ledger/prediction/refused.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::prediction {
namespace {

void require_device(const Draft& draft) {
  if (!draft.model.has_device()) throw Refused("the trace has no work on a GPU or another device");
}

// Calls `visit(task)` for a rank's host tasks that lie in that time.
template <class Visit>
void for_each_host_task(const Program& program, std::size_t rank, Ns start_ns, Ns end_ns,
                        Visit visit) {
  for (const Lane& lane : program.lanes) {
    if (lane.rank != rank || lane.role == TrackRole::device) continue;
    const auto own = std::span{program.tasks}.subspan(lane.first, lane.end - lane.first);
    for (auto task = std::ranges::upper_bound(own, start_ns, {}, &Task::end_ns);
         task != own.end() && task->end_ns <= end_ns; ++task)
      visit(static_cast<TaskId>(lane.first + (task - own.begin())));
  }
}

// When the host does something that a graph cannot hold, in order.
std::vector<Ns> uncapturable_times(const Draft& draft, std::size_t rank) {
  const Program& program = draft.program();
  std::vector<Ns> times;
  std::vector<bool> syncs(program.tasks.size());
  for (const Wait& wait : program.waits)
    syncs[wait.to] = syncs[wait.to] ||
                     (wait.kind & (for_sync | for_upload) & ~draft.timings[wait.to].lifted) != 0;
  program.for_each_task(rank, [&](TaskId id) {
    if (syncs[id] || program.kind_of(id).is_input()) times.push_back(program.tasks[id].start_ns);
  });
  std::ranges::sort(times);
  return times;
}

bool crosses_host(const Program& program, const Launch& launch) {
  if (launch.kind != EventKind::copy) return false;
  const std::string name = lower_case(program.name_of(program.kind_of(launch.work)));
  return any_match(rules::uploads, name) || any_match(rules::downloads, name);
}

// One call at the start takes the place of all the host's work from the first op to the last.
void capture(std::size_t rank, std::span<const Launch> launches, Draft& draft) {
  const Program& program = draft.program();
  const Ns end_ns = std::ranges::max(launches, {}, &Launch::op_end_ns).op_end_ns;
  for_each_host_task(program, rank, launches.front().op_start_ns, end_ns, [&](TaskId id) {
    draft.timings[id].work_ns = 0;
    draft.timings[id].lifted |= for_queue;
  });
  const auto first =
      std::ranges::find_if(launches, [](const Launch& launch) { return launch.call != none; });
  // The launch may have been timed from within its call, so the cost goes before that.
  draft.timings[first->call - 1].work_ns +=
      draft.assume(rules::graph_launch_ns) +
      static_cast<double>(launches.size()) * draft.assume(rules::graph_launch_per_kernel_ns);
  const auto gap_ns = static_cast<float>(
      std::min(draft.assume(rules::gap_in_graph_ns), program.ranks[rank].kernel_gap_ns));
  for (const Launch& launch : launches) {
    float& lead_ns = draft.timings[launch.work].lead_ns;
    if (lead_ns < rules::usual_delay_ns) lead_ns = std::min(lead_ns, gap_ns);
  }
}

// PyTorch follows a copy with a wait for its stream, in the same op, unless it is non-blocking.
void unblock(std::size_t rank, const Launch& copy, Draft& draft) {
  const Program& program = draft.program();
  const ContextId call = program.kind_of(copy.call).context;
  const bool in_op = copy.op_start_ns < program.tasks[copy.call].start_ns;
  for (TaskId id = copy.call; program.kind_of(id).context == call; --id) {
    draft.timings[id].work_ns =
        id == copy.call
            ? std::min(draft.timings[id].work_ns, draft.assume(rules::asynchronous_copy_call_ns))
            : 0;
    draft.timings[id].lifted |= for_upload;
  }
  for_each_host_task(program, rank, program.tasks[copy.call].end_ns, in_op ? copy.op_end_ns : 0,
                     [&](TaskId id) {
                       const Kind& kind = program.kind_of(id);
                       if (kind.row != Category::wait ||
                           program.contexts[kind.context].parent != program.contexts[call].parent)
                         return;
                       draft.timings[id].work_ns = 0;
                       draft.timings[id].lifted |= for_sync;
                     });
}

// By task: whether it is the harness's own wait at step pace. That is a step's last wait for the
// device, if no op follows it.
std::vector<bool> closing_syncs(const Program& program) {
  std::vector<bool> syncs(program.tasks.size());
  for (const Wait& wait : program.waits) {
    if (wait.kind == for_sync) syncs[wait.to] = true;
  }
  std::vector<bool> closing(syncs.size());
  for (const Wait& wait : program.waits) {
    if (wait.kind != for_step) continue;
    TaskId id = wait.to;
    while (id > 0 && !syncs[id] && program.kind_of(id).row >= Category::python) --id;
    closing[id] = syncs[id];
  }
  return closing;
}

}  // namespace

void drop_syncs(Draft& draft) {
  require_device(draft);
  const Program& program = draft.program();
  const std::vector<bool> stays = closing_syncs(program);
  bool any = false;
  for (const Wait& wait : program.waits) {
    if (wait.kind != for_sync || stays[wait.to]) continue;
    draft.timings[wait.to].lifted |= for_sync;
    if (program.kind_of(wait.to).row == Category::wait) draft.timings[wait.to].work_ns = 0;
    any = true;
  }
  draft.subjects.emplace_back(any ? "no wait for the device's results"
                                  : "no wait for the device's results, of which the step has none");
  if (!any) return;
  draft.assumptions.push_back(
      fmt::format("a stream's launch queue has a depth of {}", format_count(program.queue_depth)));
  if (pacing_of(draft.model.result()) == "step")
    draft.assumptions.emplace_back("the wait that ends each step at step pace stays");
}

void capture_graphs(Draft& draft) {
  require_device(draft);
  const Program& program = draft.program();
  double graphs = 0;
  for (std::size_t rank = 0; rank < program.ranks.size(); ++rank) {
    std::vector<Launch> launches = program.ranks[rank].launches;
    std::vector<Ns> breaks = uncapturable_times(draft, rank);
    std::erase_if(launches, [&](const Launch& launch) {
      return launch.call == none || crosses_host(program, launch) ||
             program.kind_of(launch.call).is_input();
    });
    // An op with such a break in it cannot be captured either.
    const auto broken = [&](Ns start_ns, Ns end_ns) {
      const auto next = std::ranges::lower_bound(breaks, start_ns);
      return next != breaks.end() && *next < end_ns;
    };
    std::erase_if(launches, [&](const Launch& launch) {
      return broken(launch.op_start_ns, launch.op_end_ns);
    });
    for (std::size_t first = 0, end = 1; first < launches.size(); ++end) {
      const Launch& last = launches[end - 1];
      if (end < launches.size() &&
          program.tasks[launches[end].call].step == program.tasks[last.call].step &&
          !broken(last.op_end_ns, launches[end].op_start_ns) &&
          static_cast<double>(launches[end].op_start_ns - last.op_end_ns) <
              rules::longest_captured_ns)
        continue;
      // What one call launches is one kernel, or a graph already.
      if (launches[first].call != last.call) {
        capture(rank, std::span{launches}.subspan(first, end - first), draft);
        graphs += 1 / program.calls / static_cast<double>(program.ranks.size());
      }
      first = end;
    }
  }
  if (graphs == 0)
    return void(draft.subjects.emplace_back(
        "CUDA graphs, but no two launches follow each other that one could hold"));
  draft.subjects.push_back(
      graphs < 1.01 ? "the step's launches as one CUDA graph"
                    : fmt::format("the step's launches as {} CUDA graphs", format_number(graphs)));
  draft.assumptions.push_back(fmt::format(
      "launching a graph takes {} and {} for each kernel, and its kernels are at most {} apart",
      format_duration(rules::graph_launch_ns.usual),
      format_duration(rules::graph_launch_per_kernel_ns.usual),
      format_duration(rules::gap_in_graph_ns.usual)));
  draft.assumptions.push_back(
      fmt::format("the host's work between the launches goes, so shapes and control flow must be "
                  "fixed. A graph ends at a wait, a fetch, or {} without a launch",
                  format_duration(rules::longest_captured_ns)));
}

void pin_memory(Draft& draft) {
  require_device(draft);
  const Program& program = draft.program();
  const double rate = first_match(rules::pinned_rates, gpu_name(draft.model.result())).value_or(1);
  bool any_upload = false;
  double bytes = 0;
  bool any = false;
  for (std::size_t rank = 0; rank < program.ranks.size(); ++rank) {
    Pipeline& pipeline = draft.pipelines[rank];
    for (const Launch& copy : program.ranks[rank].launches) {
      const std::string name = copy.kind == EventKind::copy
                                   ? lower_case(program.name_of(program.kind_of(copy.work)))
                                   : "";
      if (!any_match(rules::uploads, name)) continue;
      any_upload |= name.find("pinned") != std::string::npos;
      if (name.find("pageable") == std::string::npos) continue;
      any = true;
      const auto size = static_cast<double>(copy.bytes);
      bytes += size;
      double& work_ns = draft.timings[copy.work].work_ns;
      if (size > 0)
        work_ns = std::min(work_ns, rules::least_copy_ns +
                                        size / (rate * draft.assume(rules::pinned_rate_factor)));
      if (copy.call == none) continue;
      unblock(rank, copy, draft);
      // A DataLoader copies each batch into pinned memory, on a thread of its own if it has
      // workers.
      const bool step_pins = pipeline.sort == Pipeline::Sort::data_loader
                                 ? !pipeline.background
                                 : draft.level == &rules::Assumed::worst;
      if (step_pins)
        draft.timings[copy.call - 1].work_ns += size / draft.assume(rules::pinning_bytes_per_ns);
    }
  }
  if (!any && !any_upload)
    throw Refused("the trace shows no copy from pageable memory to the device");
  if (!any)
    return void(
        draft.subjects.emplace_back("copies from pinned memory, which the step's are already"));
  draft.subjects.emplace_back("copies to the device from pinned memory, without a wait");
  draft.assumptions.push_back(
      bytes > 0
          ? fmt::format(
                "a copy from pinned memory reaches {} GB/s, or the recorded rate if that is higher",
                rate)
          : "the copies take as long as they did, since the trace lacks their sizes");
  const Pipeline& first = draft.pipelines.front();
  draft.assumptions.push_back(
      first.sort != Pipeline::Sort::data_loader
          ? "the data is made in pinned memory, and copied there first only at the range's slow end"
      : first.background
          ? "the DataLoader's own thread copies each batch into pinned memory"
          : fmt::format("the step first copies each batch into pinned memory, at {} GB/s",
                        rules::pinning_bytes_per_ns.usual));
}

}  // namespace stepbench::prediction
