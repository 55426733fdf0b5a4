#include "stepbench/ledger/stalls.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "stepbench/support/name_pattern.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench {
namespace {

// clang-format off
constexpr NamePattern allocator_calls[] = {
    "cudaMalloc*", "cudaFree*", "cudaHostAlloc*", "cudaHostRegister*", "cudaHostUnregister*",
    "cuMemAlloc*", "cuMemFree*", "cuMemHostAlloc*", "cuMemCreate*", "cuMemRelease*", "cuMemMap*",
    "cuMemUnmap*", "cuMemSetAccess*", "hipMalloc*", "hipFree*", "hipHostMalloc*", "hipHostFree*",
    "zeMemAlloc*", "zeMemFree*", "urUSM*Alloc", "urUSMFree", "*@aclrtMalloc*", "*@aclrtFree*",
};
// clang-format on

bool works_on_steps(const Track& track) {
  return track.role == TrackRole::step || track.role == TrackRole::worker;
}

bool is_host_code(Category row) {
  using enum Category;
  return row == host_ops || row == launch || row == python || row == framework ||
         row == other_code || row == unattributed;
}

// When a thread that works on the steps is in an event whose name `chosen` accepts.
template <class Choose>
Segments time_in_events(const TraceIndex& index, Choose chosen) {
  const Trace& trace = index.trace();
  std::vector<bool> by_name(trace.names.size());
  for (NameId name = 0; name < by_name.size(); ++name) by_name[name] = chosen(trace.names[name]);
  std::vector<Segments> threads;
  if (std::ranges::find(by_name, true) == by_name.end()) return {};
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    if (!works_on_steps(trace.tracks[id])) continue;
    Segments& own = threads.emplace_back();
    for (const EventIndex i : index.events_on(id)) {
      const Event& event = trace.events[i];
      if (!by_name[event.name]) continue;
      const Ns start = own.empty() ? event.start_ns : std::max(event.start_ns, own.back().end_ns);
      if (start < event.end_ns) append(own, {start, event.end_ns});
    }
  }
  return overlay_all(std::move(threads));
}

bool names_allocator(const std::string& name) { return any_match(allocator_calls, name); }
bool names_profiler(const std::string& name) { return name.starts_with(conventions::profiler); }

}  // namespace

Stalls::Stalls(const TraceIndex& index)
    : index_{index},
      in_profiler_{time_in_events(index, names_profiler)},
      in_either_{overlay(in_profiler_, time_in_events(index, names_allocator))} {}

void Stalls::add(const Segments& idle, const Step& step) {
  for (const Segment& part : idle) {
    if (open_.step != &step || open_.end_ns != part.start_ns) {
      close_stretch();
      open_ = {.start_ns = part.start_ns, .step = &step};
    }
    open_.end_ns = part.end_ns;
    if (!is_host_code(part.row)) continue;
    const Ns profiler_ns = time_within(in_profiler_, part.start_ns, part.end_ns);
    const Ns either_ns = time_within(in_either_, part.start_ns, part.end_ns);
    allocator_ns_ += either_ns - profiler_ns;
    profiler_ns_ += profiler_ns;
    open_.code_ns += part.length_ns() - either_ns;
    if (part.row == Category::unattributed) open_.unattributed_ns += part.length_ns();
  }
}

// Between two launches, a host needs tens of microseconds. A stretch is far beyond that.
void Stalls::close_stretch() {
  constexpr Ns shortest_ns = 100'000;
  constexpr Ns long_in_any_step_ns = 2'000'000;
  if (open_.step == nullptr) return;
  if (open_.code_ns >= std::clamp(open_.step->wall_ns() / 7, shortest_ns, long_in_any_step_ns))
    long_.push_back(open_);
  open_ = {};
}

// An event that covers half of a stretch is running at its middle.
std::string Stalls::costliest_surrounding() const {
  const Trace& trace = index_.trace();
  const auto length = [](const Event* event) { return event->end_ns - event->start_ns; };
  std::vector<const Event*> around(long_.size());
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    if (!works_on_steps(trace.tracks[id])) continue;
    std::span<const EventIndex> ahead = index_.events_on(id);
    std::vector<const Event*> running;
    for (std::size_t i = 0; i < long_.size(); ++i) {
      const Stretch& stretch = long_[i];
      const Ns middle_ns = std::midpoint(stretch.start_ns, stretch.end_ns);
      std::erase_if(running, [&](const Event* event) { return event->end_ns < middle_ns; });
      for (; !ahead.empty() && trace.events[ahead[0]].start_ns <= middle_ns;
           ahead = ahead.subspan(1)) {
        const Event& event = trace.events[ahead[0]];
        if (event.end_ns >= middle_ns && event.kind == EventKind::span &&
            (is_host_code(event.category) || event.category == Category::group))
          running.push_back(&event);
      }
      for (const Event* event : running) {
        const Ns covered_ns =
            std::min(event->end_ns, stretch.end_ns) - std::max(event->start_ns, stretch.start_ns);
        if (2 * covered_ns >= stretch.end_ns - stretch.start_ns &&
            (around[i] == nullptr || length(event) <= length(around[i])))
          around[i] = event;
      }
    }
  }
  std::map<std::string_view, Ns> costs;
  for (std::size_t i = 0; i < long_.size(); ++i)
    costs[around[i] != nullptr ? std::string_view{trace.names[around[i]->name]} : ""] +=
        long_[i].code_ns;
  return std::string{
      std::ranges::max_element(costs, {}, [](const auto& cost) { return cost.second; })->first};
}

void Stalls::finish(DeviceDiagnosis& into) {
  close_stretch();
  into.allocator_idle_ns = allocator_ns_;
  into.profiler_idle_ns = profiler_ns_;
  if (long_.empty()) return;
  std::ranges::sort(long_, {},
                    [](const Stretch& each) { return std::midpoint(each.start_ns, each.end_ns); });
  into.stretches = {.count = std::ssize(long_), .within = costliest_surrounding()};
  for (const Stretch& stretch : long_) {
    into.stretches.idle_ns += stretch.code_ns;
    into.stretches.unattributed_ns += stretch.unattributed_ns;
  }
}

}  // namespace stepbench
