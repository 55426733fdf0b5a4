#include "stepbench/report/html/windows.hpp"

#include <algorithm>
#include <limits>

namespace stepbench::html {
namespace {

// What a step counts for in the page's budget of events: it adds its own slice and ledger slices.
constexpr std::int64_t events_per_step = 2;

template <class Visit>
void for_each_interval(const Trace& trace, Visit visit) {
  for (const Event& event : trace.events) visit(event.start_ns, event.end_ns);
  for (const Step& step : trace.steps) visit(step.start_ns, step.end_ns);
  for (const CounterSample& sample : trace.counters) visit(sample.time_ns, sample.time_ns);
  for (const Link& flow : trace.links) {
    if (flow.kind != LinkKind::flow) continue;  // no other stored link is drawn
    visit(std::min(flow.from_ns, flow.to_ns), std::max(flow.from_ns, flow.to_ns));
  }
}

class Chooser {
 public:
  Chooser(const Trace& trace, std::int64_t budget)
      : steps_{trace.steps}, left_{budget}, taken_(trace.steps.size()) {
    for_each_interval(trace, [&](Ns start, Ns) { starts_.push_back(start); });
    std::ranges::sort(starts_);
  }

  std::int64_t left() const { return left_; }

  // Takes a step and the pause after it, if they fit.
  bool take(std::ptrdiff_t position) {
    if (position < 0 || position >= std::ssize(steps_)) return false;
    if (taken_[position]) return true;
    Window window{steps_[position].start_ns, steps_[position].end_ns - 1};
    if (position + 1 < std::ssize(steps_)) {
      window.end_ns = std::max(window.end_ns, steps_[position + 1].start_ns - 1);
    }
    window.end_ns = std::max(window.end_ns, window.start_ns);
    const std::int64_t cost =
        events_per_step + (std::ranges::upper_bound(starts_, window.end_ns) -
                           std::ranges::lower_bound(starts_, window.start_ns));
    if (cost > left_) return false;
    left_ -= cost;
    taken_[position] = true;
    windows_.push_back(window);
    return true;
  }

  // Takes as much of the trace from `start_ns` on as fits in the budget.
  Window beginning(Ns start_ns) const {
    const auto first = std::ranges::lower_bound(starts_, start_ns);
    return {start_ns, first[std::min<std::int64_t>(left_, starts_.end() - first - 1)]};
  }

  std::vector<Window> joined() {
    std::ranges::sort(windows_, {}, &Window::start_ns);
    std::vector<Window> joined;
    for (const Window& window : windows_) {
      if (joined.empty() || joined.back().end_ns + 1 < window.start_ns) joined.push_back(window);
      joined.back().end_ns = std::max(joined.back().end_ns, window.end_ns);
    }
    return joined;
  }

 private:
  const std::vector<Step>& steps_;
  std::int64_t left_;
  std::vector<bool> taken_;
  std::vector<Ns> starts_;
  std::vector<Window> windows_;
};

}  // namespace

Window extent_of(const Trace& trace) {
  Window extent{std::numeric_limits<Ns>::max(), std::numeric_limits<Ns>::min()};
  for_each_interval(trace, [&](Ns start, Ns end) {
    extent = {std::min(extent.start_ns, start), std::max(extent.end_ns, end)};
  });
  return extent.start_ns <= extent.end_ns ? extent : Window{};
}

const Step* typical_step(const Trace& trace) {
  if (trace.steps.empty()) return nullptr;
  const Phase phase = std::ranges::max_element(trace.steps, {}, &Step::phase)->phase;
  std::vector<const Step*> steps;
  for (const Step& step : trace.steps) {
    if (step.phase == phase) steps.push_back(&step);
  }
  const auto middle = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, middle, {}, &Step::wall_ns);
  return *middle;
}

std::vector<Window> choose_windows(const Trace& trace, std::vector<const Step*> wanted,
                                   std::int64_t max_events) {
  const Window whole = extent_of(trace);
  const std::int64_t size = std::ssize(trace.events) + std::ssize(trace.counters) +
                            std::ranges::count(trace.links, LinkKind::flow, &Link::kind) +
                            std::ssize(trace.steps);
  if (size <= max_events) return {whole};

  Chooser chooser{trace, max_events};
  const Step* typical = typical_step(trace);
  if (typical == nullptr) return {chooser.beginning(whole.start_ns)};
  const std::ptrdiff_t centre = typical - trace.steps.data();
  if (!chooser.take(centre)) return {chooser.beginning(typical->start_ns)};

  const auto widen_until = [&](std::int64_t left) {
    for (std::ptrdiff_t reach = 1; chooser.left() > left; ++reach) {
      const bool after = chooser.take(centre + reach);
      if (!chooser.take(centre - reach) && !after) return;
    }
  };
  widen_until(max_events / 4 * 3);
  chooser.take(0);
  std::ranges::stable_sort(wanted, std::ranges::greater{}, &Step::wall_ns);
  for (const Step* step : wanted) chooser.take(step - trace.steps.data());
  widen_until(0);
  return chooser.joined();
}

bool touches(std::span<const Window> windows, Ns start_ns, Ns end_ns) {
  const auto next = std::ranges::lower_bound(windows, start_ns, {}, &Window::end_ns);
  return next != windows.end() && next->start_ns <= end_ns;
}

}  // namespace stepbench::html
