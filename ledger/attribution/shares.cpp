#include "stepbench/ledger/attribution/shares.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <unordered_map>

#include "stepbench/ledger/breakdown/fit.hpp"
#include "stepbench/ledger/partition.hpp"
#include "stepbench/ledger/slices.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/trace/samples.hpp"

namespace stepbench::attribution {
namespace {

struct HashOfShare {
  std::size_t operator()(const ShareKey& key) const {
    return boost::hash_value(std::tie(key.place, key.phase, key.row, key.op, key.work, key.spot));
  }
};

std::vector<Share> pieces_of(const Places& places, const OpCounts& counts, const Segments& owned,
                             const Step& step, const breakdown::Savings* savings) {
  const Trace& trace = places.trace();
  const bool sampled = trace.samples && !trace.samples->stacks.empty();
  std::vector<Share> pieces;
  pieces.reserve(2 * owned.size());
  for (const Segment& part : owned) {
    const bool on_device = trace.tracks[part.owner].role == TrackRole::device;
    const auto add = [&](Ns start, Ns end, const Timeline::Stretch& stretch) {
      const Event* event = stretch.event == no_event ? nullptr : &trace.events[stretch.event];
      const Ns host_ns = on_device && event != nullptr ? places.host_time(*event) : start;
      const PlaceId place = places.place_of(stretch.event);
      const bool claims = event != nullptr && event->category != Category::group;
      const auto traced_ns = static_cast<double>(end - start);
      const std::uint32_t spot = !sampled ? 0
                                 : part.owner == step.track
                                     ? stretch.spot
                                     : places.timeline(step.track).at(host_ns).spot;
      pieces.push_back(
          {{place, part.row == Category::input ? StepPhase::input : places.phase_at(place, host_ns),
            part.row, on_device, claims ? event->name : no_name, counts.of(stretch.event), spot},
           traced_ns - (savings == nullptr ? 0 : savings->within(part.owner, start, end)),
           traced_ns});
    };
    places.timeline(part.owner).for_each(part.start_ns, part.end_ns, add);
  }
  return pieces;
}

// No range covers a whole backward pass, nor a forward pass without layers. So what lies between
// two of their ops belongs to them too. In a graph, ops of other phases do come in between.
void fill_gaps(const Landmarks& landmarks, std::vector<Share>& pieces) {
  auto last = pieces.end();
  for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
    const StepPhase phase = piece->phase;
    if (phase == StepPhase::rest) continue;
    const bool fills = phase == StepPhase::backward ||
                       (phase == StepPhase::forward && !landmarks.has_layer_calls());
    if (fills && last != pieces.end() && last->phase == phase) {
      for (Share& between : std::span{std::next(last), piece}) {
        if (!landmarks.has_scopes() || between.row >= Category::launch) between.phase = phase;
      }
    }
    last = piece;
  }
}

// The rows outside ops are one pool, since samples divide them only as a whole.
void fit_to_rows(const breakdown::Correction& correction, double step_ns,
                 std::vector<Share>& shares) {
  PerRow<std::vector<breakdown::Movable>> times;
  PerRow<double> sums_ns;
  for (Share& share : shares) {
    const Category pool = share.row < Category::python || share.row == Category::wait
                              ? share.row
                              : Category::unattributed;
    times[pool].push_back({&share.ns, share.traced_ns});
    sums_ns[pool] += share.ns;
  }
  double left_ns = step_ns;
  for (const Category pool : ledger_rows) {
    if (times[pool].empty()) continue;
    const double target_ns =
        pool == Category::unattributed ? std::max(left_ns, 0.0) : correction.in_events_ns[pool];
    breakdown::spread(target_ns - sums_ns[pool], times[pool]);
    left_ns -= target_ns;
  }
}

}  // namespace

std::vector<Share> share_out(const Places& places, const OpCounts& counts, double calls,
                             const std::optional<breakdown::Correction>& correction,
                             const Result& result) {
  const Partition partition{places.index()};
  std::vector<Share> shares;
  std::unordered_map<ShareKey, std::size_t, HashOfShare> positions;
  double total_ns = 0;
  for (const Step& step : places.steps()) {
    for (const Step& slice : slices_of(step, places.trace())) {
      std::vector<Share> pieces = pieces_of(places, counts, partition.with_owners(slice), step,
                                            correction ? &correction->savings : nullptr);
      fill_gaps(places.landmarks(), pieces);
      for (const Share& piece : pieces) {
        const auto [entry, added] = positions.try_emplace(piece, shares.size());
        if (added) shares.push_back({static_cast<const ShareKey&>(piece)});
        shares[entry->second].ns += piece.ns / calls;
        shares[entry->second].traced_ns += piece.traced_ns / calls;
        total_ns += piece.ns / calls;
      }
    }
  }

  const double step_ns = work_step_ns(result);
  double placed_ns = step_ns;
  if (correction) {
    // What only the measured steps had, such as a compilation, has no place.
    for (const Category row : ledger_rows) {
      const bool traced = std::ranges::count(shares, row, &Share::row) > 0;
      if (row < Category::python && !traced && correction->in_events_ns[row] > 0) {
        const StepPhase phase = row == Category::input ? StepPhase::input : StepPhase::rest;
        shares.push_back({{.phase = phase, .row = row}, correction->in_events_ns[row]});
      }
    }
    fit_to_rows(*correction, step_ns, shares);
    total_ns = 0;
    for (const Share& share : shares) total_ns += share.ns;
  } else if (result.source && result.source->outside_timeline_ns) {
    placed_ns = std::min(total_ns, step_ns);
  }
  for (Share& share : shares) share.ns *= total_ns > 0 ? placed_ns / total_ns : 0;
  if (placed_ns < step_ns || total_ns <= 0)
    shares.push_back({{}, total_ns > 0 ? step_ns - placed_ns : step_ns});
  return shares;
}

}  // namespace stepbench::attribution
