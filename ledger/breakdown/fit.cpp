#include "stepbench/ledger/breakdown/fit.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace stepbench::breakdown {
namespace {

struct Entry {
  Cell cell;
  double time_ns;
  double removed_ns;
};

double looseness_of(const Entry& entry) {
  constexpr double of_input_wait = 20;
  constexpr double of_device = 0.05;
  const Cell& cell = entry.cell;
  const bool waits_for_input = cell.row == Category::input && cell.state == CpuState::blocked &&
                               cell.spans != Category::input;
  const double of_time = waits_for_input                    ? of_input_wait
                         : cell.row == Category::device_ops ? of_device
                                                            : 1;
  return looseness(of_time * entry.time_ns, entry.removed_ns);
}

template <class Accept>
double time_in(const std::vector<Entry>& entries, Accept accept) {
  double sum_ns = 0;
  for (const Entry& entry : entries) sum_ns += accept(entry.cell) ? entry.time_ns : 0;
  return sum_ns;
}

template <class Accept>
void move_to(std::vector<Entry>& entries, double target_ns, Accept accept) {
  // Each round either meets the target or empties a cell.
  for (std::size_t round = 0; round <= entries.size(); ++round) {
    const double missing_ns = target_ns - time_in(entries, accept);
    const auto weight = [&](const Entry& entry) {
      return accept(entry.cell) && (missing_ns > 0 || entry.time_ns > 0) ? looseness_of(entry) : 0;
    };
    double weights = 0;
    for (const Entry& entry : entries) weights += weight(entry);
    if (weights <= 0 || std::abs(missing_ns) <= 1e-12 * target_ns) return;
    for (Entry& entry : entries)
      entry.time_ns = std::max(entry.time_ns + missing_ns * weight(entry) / weights, 0.0);
  }
}

// The cells that `spare` takes move only as far as the others cannot.
template <class Accept, class Spare>
void move_around(std::vector<Entry>& entries, double target_ns, Accept accept, Spare spare) {
  const double spared_ns =
      time_in(entries, [&](const Cell& cell) { return accept(cell) && spare(cell); });
  move_to(entries, std::max(target_ns - spared_ns, 0.0),
          [&](const Cell& cell) { return accept(cell) && !spare(cell); });
  move_to(entries, target_ns, accept);
}

// The measured steps may hold what the traced ones lack, such as a garbage collection. A tiny cell
// gives that a place to grow.
void seed(Cells& cells, const Targets& targets) {
  const double tiny_ns = 1e-7 * targets.step_ns;
  const auto plant = [&](Cell cell, double time_ns) {
    cells[cell] = std::max(cells[cell], time_ns);
  };
  plant({}, tiny_ns);
  for (const Category row : ledger_rows) {
    if (targets.spans_ns && (*targets.spans_ns)[row] > 0)
      plant({row, CpuState::running, row}, tiny_ns);
  }
  if (targets.input_ns) plant({.state = CpuState::blocked, .row = Category::input}, tiny_ns);
  if (!targets.blocked_ns) return;
  for (const auto& [cell, time_ns] : Cells{cells}) {
    if (cell.state != CpuState::running) continue;
    const bool outside = cell.sampled || cell.row == Category::unattributed;
    plant({cell.spans, CpuState::preempted, outside ? Category::preempted : cell.row},
          1e-3 * time_ns);
    plant({cell.spans, CpuState::blocked, outside ? Category::wait : cell.row}, 1e-6 * time_ns);
  }
  plant({.state = CpuState::blocked, .row = Category::wait}, 1e-4 * targets.step_ns);
}

// If spans that are meant to block were longer in the measured steps, and the thread blocked for
// longer too, then it blocked in those. That is so where a pipeline caught up in the traced pass.
void block_in_longer_spans(Cells& cells, const Targets& targets) {
  if (!targets.spans_ns || !targets.blocked_ns) return;
  double unexplained_ns = *targets.blocked_ns - sum_of(cells, [](const Cell& cell) {
    return cell.state == CpuState::blocked;
  });
  for (const Category row : {Category::input, Category::wait, Category::collective}) {
    const double longer_ns = (*targets.spans_ns)[row] -
                             sum_of(cells, [&](const Cell& cell) { return cell.spans == row; });
    const double added_ns = std::min(longer_ns, unexplained_ns);
    if (added_ns <= 0.05 * (*targets.spans_ns)[row]) continue;
    cells[{row, CpuState::blocked, row}] += added_ns;
    unexplained_ns -= added_ns;
  }
}

}  // namespace

// A calibrated cost is good to about a quarter, and a machine's speed holds to a few percent.
double looseness(double time_ns, double removed_ns) {
  return time_ns + 8 * std::max(removed_ns, 0.0);
}

void spread(double missing_ns, std::span<const Movable> times) {
  const auto weight = [&](const Movable& time) {
    return missing_ns < 0 && *time.ns <= 0 ? 0 : looseness(*time.ns, time.traced_ns - *time.ns);
  };
  // A round falls short only where it empties a time.
  for (int round = 0; round < 30 && std::abs(missing_ns) > 1e-9; ++round) {
    double weights = 0;
    for (const Movable& time : times) weights += weight(time);
    double moved_ns = 0;
    for (const Movable& time : times) {
      const double change_ns =
          std::max(missing_ns * share_or_zero(weight(time), weights), -*time.ns);
      *time.ns += change_ns;
      moved_ns += change_ns;
    }
    missing_ns -= moved_ns;
  }
}

Cells fit(const Cells& replayed, const Cells& traced, const Targets& targets) {
  constexpr int rounds = 40;
  Cells cells = replayed;
  for (const auto& [cell, time_ns] : traced) cells.try_emplace(cell, 0);
  block_in_longer_spans(cells, targets);
  seed(cells, targets);
  std::vector<Entry> entries;
  for (const auto& [cell, time_ns] : cells) {
    const auto before = traced.find(cell);
    entries.push_back(
        {cell, time_ns, before == traced.end() ? 0 : std::max(before->second - time_ns, 0.0)});
  }

  const auto known_input = [&](const Cell& cell) {
    return targets.input_ns && cell.row == Category::input;
  };
  const auto move_state = [&](CpuState state, double target_ns) {
    move_around(
        entries, target_ns, [&](const Cell& cell) { return cell.state == state; }, known_input);
  };
  // A tracer on the host does not slow a kernel, so a device keeps its time as far as that fits.
  const auto on_device = [](const Cell& cell) { return cell.row == Category::device_ops; };
  const auto keep_device = [&, device_ns = std::min(sum_of(replayed, on_device), targets.step_ns)] {
    if (time_in(entries, on_device) < device_ns) move_to(entries, device_ns, on_device);
  };
  const auto known = [&](const Cell& cell) { return on_device(cell) || known_input(cell); };
  for (int round = 0; round < rounds; ++round) {
    // The spans come first and last: where the two kinds of evidence disagree, they are the better.
    if (round > 0 && targets.blocked_ns) {
      move_state(CpuState::blocked, *targets.blocked_ns);
      move_state(CpuState::preempted, *targets.preempted_ns);
      move_state(CpuState::running,
                 std::max(targets.step_ns - *targets.blocked_ns - *targets.preempted_ns, 0.0));
    }
    keep_device();
    if (targets.input_ns) move_to(entries, *targets.input_ns, known_input);
    if (!targets.spans_ns) {
      if (round > 0 || !targets.blocked_ns)
        move_around(entries, targets.step_ns, [](const Cell&) { return true; }, known);
      continue;
    }
    for (const Category row : ledger_rows) {
      const auto in_spans = [&](const Cell& cell) { return cell.spans == row; };
      if (round == 0 && row == Category::unattributed && targets.blocked_ns) continue;
      // A state's target may have emptied every cell of these spans.
      for (Entry& entry : entries) {
        if (entry.cell == Cell{row, CpuState::running, row})
          entry.time_ns = std::max(entry.time_ns, 1e-12 * targets.step_ns);
      }
      move_around(entries, (*targets.spans_ns)[row], in_spans, known);
    }
  }
  for (const Entry& entry : entries) cells[entry.cell] = entry.time_ns;
  return cells;
}

}  // namespace stepbench::breakdown
