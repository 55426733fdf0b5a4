#include "stepbench/ledger/partition.hpp"

#include <limits>

#include "stepbench/trace/nesting.hpp"

namespace stepbench {
namespace {

// The ledger's rules as one order of precedence, the weakest claim first. Within a tier, the row
// that comes earlier in the ledger wins.
enum class Tier : std::uint8_t {
  nothing,
  off_cpu,
  worker_waiting,
  own_waiting,
  worker_outside_ops,
  own_outside_ops,
  worker_op,
  own_op,
  input,
  device,
};

Segment claim(Ns start, Ns end, Category row, Tier tier, TrackId owner) {
  const auto place = static_cast<unsigned>(row_count) - static_cast<unsigned>(row);
  return {start, end, row, static_cast<std::uint8_t>(static_cast<unsigned>(tier) * 16 + place),
          owner};
}

Tier tier_of(Category row, bool own) {
  switch (row) {
    case Category::wait:
    case Category::preempted:
    case Category::unattributed:
      return own ? Tier::own_waiting : Tier::worker_waiting;
    case Category::python:
    case Category::framework:
    case Category::other_code:
      return own ? Tier::own_outside_ops : Tier::worker_outside_ops;
    default:
      return own ? Tier::own_op : Tier::worker_op;
  }
}

Segments thread_claims(const Trace& trace, std::span<const EventIndex> order, bool own) {
  Segments input;
  for (const EventIndex index : order) {
    const Event& event = trace.events[index];
    if (event.category == Category::input)
      append(input, claim(event.start_ns, event.end_ns, Category::input, Tier::input, event.track));
  }
  const Segments sparse = own ? overlay(input, off_cpu_of(trace, order)) : input;

  // Overlay in batches, so that the segments of a thread with millions of events are in memory only
  // once.
  constexpr std::size_t batch_size = 4096;
  Segments claims;
  claims.reserve(2 * order.size());
  Segments batch;
  Ns done_ns = std::numeric_limits<Ns>::min();
  const auto flush = [&](Ns until_ns) {
    if (const Segments others = clip(sparse, done_ns, until_ns); !others.empty())
      batch = overlay(others, batch);
    for (const Segment& part : batch) append(claims, part);
    done_ns = until_ns;
    batch.clear();
  };
  for_each_innermost(
      trace, order,
      [](const Event& event) {
        return event.kind != EventKind::off_cpu && event.category != Category::group;
      },
      [&](Ns start, Ns end, const Event& event) {
        append(batch, claim(start, end, event.category, tier_of(event.category, own), event.track));
        if (batch.size() >= batch_size) flush(end);
      });
  flush(std::numeric_limits<Ns>::max());
  return claims;
}

// One layer for each device row, since a stream's events may overlap.
void add_device_claims(const Trace& trace, std::span<const EventIndex> order,
                       std::vector<Segments>& layers) {
  std::uint8_t rank = static_cast<unsigned>(Tier::device) * 16;
  for (const Category row : {Category::transfer, Category::collective, Category::device_ops}) {
    Segments& layer = layers.emplace_back();
    ++rank;
    for (const EventIndex index : order) {
      const Event& event = trace.events[index];
      if (event.category == row)
        append(layer, {event.start_ns, event.end_ns, row, rank, event.track});
    }
  }
}

}  // namespace

Segments off_cpu_of(const Trace& trace, std::span<const EventIndex> order) {
  Segments off_cpu;
  for (const EventIndex index : order) {
    const Event& event = trace.events[index];
    if (event.kind != EventKind::off_cpu) continue;
    const Ns start =
        off_cpu.empty() ? event.start_ns : std::max(event.start_ns, off_cpu.back().end_ns);
    append(off_cpu, claim(start, event.end_ns, event.category, Tier::off_cpu, event.track));
  }
  return off_cpu;
}

Partition::Partition(const TraceIndex& index)
    : own_(index.trace().tracks.size()),
      off_cpu_(own_.size()),
      takes_turns_{index.trace().one_cpu && index.trace().observed[Category::preempted]} {
  const Trace& trace = index.trace();
  std::vector<bool> runs_steps(trace.tracks.size());
  for (const Step& step : trace.steps) runs_steps[step.track] = true;

  std::vector<Segments> workers;
  std::vector<Segments> devices;
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    const TrackRole role = trace.tracks[id].role;
    if (role == TrackRole::device) {
      add_device_claims(trace, index.events_on(id), devices);
      continue;
    }
    if (runs_steps[id]) own_[id] = thread_claims(trace, index.events_on(id), true);
    if (runs_steps[id] && takes_turns_) off_cpu_[id] = off_cpu_of(trace, index.events_on(id));
    if (role == TrackRole::worker)
      workers.push_back(thread_claims(trace, index.events_on(id), false));
  }
  workers_ = overlay_all(std::move(workers));
  device_ = overlay_all(std::move(devices));
}

Segments Partition::host(const Step& step) const {
  const Segments own = clip(own_[step.track], step.start_ns, step.end_ns);
  if (!takes_turns_) return overlay(own, clip(workers_, step.start_ns, step.end_ns));
  Segments workers;
  for (const Segment& turn : clip(off_cpu_[step.track], step.start_ns, step.end_ns)) {
    for (const Segment& part : clip(workers_, turn.start_ns, turn.end_ns)) append(workers, part);
  }
  return overlay(own, workers);
}

Segments Partition::with_owners(const Step& step) const { return with_owners(step, host(step)); }

Segments Partition::with_owners(const Step& step, const Segments& host) const {
  return overlay_on({step.start_ns, step.end_ns, Category::unattributed, 0, step.track}, device_,
                    host);
}

bool is_devices(const Segment& claim) {
  return claim.rank >= static_cast<unsigned>(Tier::device) * 16;
}

Segments Partition::of(const Step& step) const {
  Segments rows;
  for (const Segment& part : with_owners(step)) {
    append(rows, {part.start_ns, part.end_ns, part.row});
  }
  return rows;
}

Ns Partition::overlap_ns(const Step& step, Segments host) const {
  const Segments busy = clip(device_, step.start_ns, step.end_ns);
  if (busy.empty()) return 0;
  // Copying, launching and waiting serve the device, so they are not overlapped work.
  std::erase_if(host, [](const Segment& part) {
    return part.row == Category::transfer || part.row == Category::launch ||
           tier_of(part.row, true) == Tier::own_waiting;
  });
  return shared_ns(busy, host);
}

}  // namespace stepbench
