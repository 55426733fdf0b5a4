#include "stepbench/ledger/idle_time.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "stepbench/ledger/partition.hpp"
#include "stepbench/trace/nesting.hpp"

namespace stepbench {

// Charges the device's idle time to the host events that decided the ledger's row at that time.
class IdleCauses {
 public:
  explicit IdleCauses(const TraceIndex& index) : trace_{index.trace()} {
    for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
      const TrackRole role = trace_.tracks[id].role;
      if (role == TrackRole::step || role == TrackRole::worker)
        threads_.push_back({index.events_on(id)});
    }
  }

  // Calls must come in order of time.
  void add(const Segments& idle) {
    if (idle.empty()) return;
    const Ns until = idle.back().end_ns;
    for (auto& [ahead, open] : threads_) {
      for (; !ahead.empty() && trace_.events[ahead[0]].start_ns < until; ahead = ahead.subspan(1)) {
        open.push_back(ahead[0]);
      }
      add_thread(open, idle);
      std::erase_if(open, [&](EventIndex index) { return trace_.events[index].end_ns <= until; });
    }
  }

  std::vector<IdleCause> largest() const {
    constexpr std::size_t most = 10;
    std::vector<IdleCause> causes;
    for (const auto& [key, time] : sums_) {
      if (time > 0) causes.push_back({trace_.names[key.first], key.second, time});
    }
    std::ranges::sort(causes, [](const IdleCause& a, const IdleCause& b) {
      return std::tie(b.idle_ns, a.name, a.category) < std::tie(a.idle_ns, b.name, b.category);
    });
    causes.resize(std::min(causes.size(), most));
    return causes;
  }

 private:
  void add_thread(std::span<const EventIndex> order, const Segments& idle) {
    Ns input_end = std::numeric_limits<Ns>::min();
    auto next = idle.begin();
    // Events inside the fetch of a batch count as that fetch.
    const auto claims = [&](const Event& event) {
      if (event.start_ns < input_end) return false;
      if (event.category == Category::input) input_end = event.end_ns;
      return event.kind == EventKind::span && event.category != Category::group;
    };
    for_each_innermost(trace_, order, claims, [&](Ns start, Ns end, const Event& event) {
      if (next != idle.end() && next->end_ns <= start) {
        ++next;  // usually far enough; otherwise search
        if (next != idle.end() && next->end_ns <= start) {
          next = std::ranges::upper_bound(next, idle.end(), start, {}, &Segment::end_ns);
        }
      }
      Ns time = 0;
      for (auto part = next; part != idle.end() && part->start_ns < end; ++part) {
        if (part->row != event.category) continue;
        time += std::min(end, part->end_ns) - std::max(start, part->start_ns);
      }
      if (time > 0) sums_[{event.name, event.category}] += time;
    });
  }

  struct Thread {
    std::span<const EventIndex> ahead;
    std::vector<EventIndex> open{};
  };

  const Trace& trace_;
  std::vector<Thread> threads_;
  std::map<std::pair<NameId, Category>, Ns> sums_;
};

IdleTime::IdleTime(const TraceIndex& index)
    : causes_{std::make_unique<IdleCauses>(index)}, stalls_{index} {}

IdleTime::~IdleTime() = default;

void IdleTime::add(const Segments& parts, const Step& step) {
  constexpr std::size_t batch_size = 20'000;
  Segments idle;
  idle.reserve(parts.size());
  for (const Segment& part : parts) {
    if (!is_devices(part)) append(idle, {part.start_ns, part.end_ns, part.row});
  }
  stalls_.add(idle, step);
  for (const Segment& part : idle) {
    idle_ns_[part.row] = idle_ns_[part.row].value_or(0) + part.length_ns();
    if (part.start_ns < reached_ns_) continue;  // steps on different threads may overlap
    batch_.push_back(part);
    reached_ns_ = part.end_ns;
  }
  if (batch_.size() < batch_size) return;
  causes_->add(batch_);
  batch_.clear();
}

void IdleTime::finish(const Ledger& ledger, DeviceDiagnosis& into) {
  for (const Category row : ledger_rows) {
    if (ledger[row] && row != Category::device_ops) into.idle_ns[row] = 0;
  }
  accumulate(into.idle_ns, idle_ns_);
  causes_->add(batch_);
  into.idle_causes = causes_->largest();
  stalls_.finish(into);
}

}  // namespace stepbench
