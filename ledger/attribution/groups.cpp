#include <map>

#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/trace/samples.hpp"

namespace stepbench::attribution {
namespace {

// By group: the rows of the samples that fell in it, outside any op.
std::map<NameId, PerRow<double>> sampled_rows(const Places& places) {
  const Trace& trace = places.trace();
  std::map<NameId, PerRow<double>> hits;
  if (!trace.samples) return hits;
  for (const Samples::Code& sample : trace.samples->code) {
    const Step* step = step_at(places.steps(), sample.time_ns);
    if (step == nullptr || trace.tracks[step->track].id != trace.samples->thread_id) continue;
    const EventIndex event = places.timeline(step->track).at(sample.time_ns).event;
    if (event == no_event || trace.events[event].category != Category::group) continue;
    for (const NameId name : places.groups_of(places[places.place_of(event)]))
      ++hits[name][trace.samples->sites[sample.site].row];
  }
  return hits;
}

void divide_by_samples(const PerRow<double>& hits, Breakdown& rows) {
  double count = 0;
  for (const double some : hits.values) count += some;
  const double outside_ns = std::exchange(rows[Category::unattributed], std::nullopt).value_or(0);
  for (const Category row : ledger_rows) {
    if (hits[row] > 0) rows[row] = rows[row].value_or(0) + outside_ns * hits[row] / count;
  }
}

}  // namespace

void add_groups(const Split& split, Result& result) {
  const Trace& trace = split.places.trace();
  std::map<NameId, GroupTime> groups;
  for (const Share& share : split.shares) {
    for (const NameId name : split.places.groups_of(split.places[share.place])) {
      GroupTime& group = groups[name];
      group.ns += share.ns;
      group.breakdown_ns[share.row] = group.breakdown_ns[share.row].value_or(0) + share.ns;
    }
  }
  for (const Event& event : trace.events) {
    const auto group = event.category == Category::group ? groups.find(event.name) : groups.end();
    if (group != groups.end() && step_at(split.places.steps(), event.start_ns) != nullptr)
      group->second.calls += 1 / split.calls;
  }
  const auto hits = sampled_rows(split.places);
  for (auto& [name, group] : groups) {
    group.name = trace.names[name];
    if (group.name.starts_with("Optimizer.")) continue;  // the phases have these
    if (hits.contains(name)) divide_by_samples(hits.at(name), group.breakdown_ns);
    for (const Category row : ledger_rows) {
      if (result.breakdown_ns[row] && !group.breakdown_ns[row]) group.breakdown_ns[row] = 0;
    }
    result.groups.push_back(std::move(group));
  }
  keep_largest(result.groups, &GroupTime::ns, 200);
}

}  // namespace stepbench::attribution
